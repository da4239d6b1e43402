package main

// The copy workload: each file to a new one. The daemon checks the copies.

import (
	"bytes"
	"io"
	"os"
	"strconv"
)

// What io.Copy takes when it has to bring a buffer.
const usualCopyBuffer = 32 << 10

type copying struct {
	*crew
	*request
	files []file
}

func newCopying(r *request) workload {
	files, chunkSize := r.testFiles()
	if r.Case.ChunkSize.word == "auto" {
		chunkSize = usualCopyBuffer
	}
	w := &copying{newCrew(r.Case, int64(len(files))*r.Case.Passes, "files; add copies or passes"), r, files}
	for i := 0; r.Case.Strategy == "stream" && i < len(w.lanes); i++ {
		w.lanes[i].buffer = bytes.Repeat([]byte{1}, int(chunkSize))
	}
	return w
}

func (w *copying) copyFile(operation int64, l *lane) {
	from, err := os.Open(w.files[operation%int64(len(w.files))].Path)
	must(err)
	to, err := os.Create(w.OutputDirectory + "/" + strconv.FormatInt(operation, 10))
	must(err)
	var copied int64
	if l.buffer == nil {
		copied, err = io.Copy(to, from)
	} else {
		// Given two files as such, it would ignore the buffer and ask the kernel.
		copied, err = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, l.buffer)
	}
	must(err)
	closeNew(to, w.Case.Fsync == "file")
	must(from.Close())
	l.bytes += copied
	l.operations++
}

func (w *copying) reset() {
	emptyDirectory(w.OutputDirectory)
}

func (w *copying) iterate(bool) {
	w.run(w.copyFile)
}
