package main

// What the workloads that make files share.

import (
	"math/rand"
	"os"
	"path/filepath"
)

const spareBytes = 1 << 20

// A multiple of a cache line, and of no page.
const stride = 4096 + 64

// randomData is made off the clock. Each number gets another view of it, so that a file system
// finds little to compress or to share.
type randomData []byte

func newRandomData(longest int64) randomData {
	data := make([]byte, longest+spareBytes)
	rand.New(rand.NewSource(int64(os.Getpid()))).Read(data)
	return data
}

func (d randomData) view(number, length int64) []byte {
	return d[number*stride%spareBytes:][:length]
}

func emptyDirectory(directory string) {
	entries, err := os.ReadDir(directory)
	must(err)
	for _, entry := range entries {
		must(os.Remove(filepath.Join(directory, entry.Name())))
	}
}

func closeNew(f *os.File, syncs bool) {
	if syncs {
		must(f.Sync())
	}
	must(f.Close())
}
