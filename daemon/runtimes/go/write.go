package main

// The write workload: a new file for each operation, from data that is in memory already.

import (
	"bytes"
	"io"
	"os"
	"strconv"
)

type writing struct {
	*crew
	*request
	files     []file
	chunkSize int64
	data      randomData
}

func newWriting(r *request) workload {
	files, chunkSize := r.testFiles()
	operations := int64(len(files)) * r.Case.Passes
	return &writing{newCrew(r.Case, operations, "files; add copies or passes"), r, files, chunkSize, newRandomData(chunkSize)}
}

func (w *writing) target(operation int64) (path string, size int64) {
	return w.OutputDirectory + "/" + strconv.FormatInt(operation, 10), w.files[operation%int64(len(w.files))].Size
}

func (w *writing) chunk(operation, offset, size int64) []byte {
	return w.data.view(operation+offset/w.chunkSize, smaller(w.chunkSize, size-offset))
}

func (w *writing) write(operation int64, l *lane) {
	path, size := w.target(operation)
	f, err := os.Create(path)
	must(err)
	for offset := int64(0); offset < size; offset += w.chunkSize {
		written, err := f.Write(w.chunk(operation, offset, size))
		must(err)
		l.bytes += int64(written)
		if w.Case.Fsync == "chunk" {
			must(f.Sync())
		}
	}
	closeNew(f, w.Case.Fsync == "file")
	l.operations++
}

func (w *writing) reset() {
	emptyDirectory(w.OutputDirectory)
}

func (w *writing) iterate(bool) {
	w.run(w.write)
}

func (w *writing) holdsItsData(operation int64, block []byte) bool {
	path, size := w.target(operation)
	f, err := os.Open(path)
	must(err)
	defer f.Close()
	for offset := int64(0); offset < size; offset += w.chunkSize {
		for rest := w.chunk(operation, offset, size); len(rest) > 0; {
			found := block[:smaller(int64(len(block)), int64(len(rest)))]
			if _, err := io.ReadFull(f, found); err != nil || !bytes.HasPrefix(rest, found) {
				return false
			}
			rest = rest[len(found):]
		}
	}
	return true
}

func (w *writing) settle(t *tally) {
	var block []byte
	if w.Mode == "check" {
		block = make([]byte, 64<<10)
	}
	for operation := int64(0); operation < w.tasks; operation++ {
		path, size := w.target(operation)
		status, err := os.Stat(path)
		if err != nil || status.Size() != size || (block != nil && !w.holdsItsData(operation, block)) {
			fail("failed", "verification failed: %s is not what was written", path)
		}
	}
	w.crew.settle(t)
}
