package main

// The gzip workload: each file to a .gz of its own. The daemon checks the output.

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

type compressing struct {
	*crew
	files     []file
	directory string
	level     int
}

func newCompressing(r *request) workload {
	operations := int64(len(r.Files)) * r.Case.Passes
	return &compressing{newCrew(r.Case, operations, "files; add passes"), r.Files, r.OutputDirectory, r.Case.Level}
}

func (w *compressing) reset() {
	emptyDirectory(w.directory)
}

func (w *compressing) compress(operation int64, l *lane) {
	source, err := os.Open(w.files[operation%int64(len(w.files))].Path)
	must(err)
	destination, err := os.Create(fmt.Sprintf("%s/%d.gz", w.directory, operation))
	must(err)
	// The compressor writes a few hundred bytes at a time.
	buffered := bufio.NewWriterSize(destination, 64<<10)
	compressor, err := gzip.NewWriterLevel(buffered, w.level)
	must(err)
	copied, err := io.Copy(compressor, source)
	must(err)
	must(compressor.Close())
	must(buffered.Flush())
	must(destination.Close())
	must(source.Close())
	l.bytes += copied
	l.operations++
}

func (w *compressing) iterate(bool) {
	w.run(w.compress)
}
