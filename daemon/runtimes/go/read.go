package main

// The read workload. A task is a whole file or, with goroutines, a slice of a large one.

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

const longestSlice = 8 << 20

type slice struct {
	file     int
	from, to int64
}

// transfer is one file in one pass.
type transfer struct {
	opening sync.Once
	handle  *os.File
	whole   []byte
	pieces  [][]byte
	arrived atomic.Int64
}

type reading struct {
	*crew
	files                                     []file
	slices                                    []slice // of one pass
	chunkSize                                 int64
	wholeFileCall, keeps, joins, reuses, text bool
	checking                                  bool
	split                                     sync.Map // operation to *transfer
	held                                      []any
}

func newReading(r *request) workload {
	s := r.Case
	w := &reading{
		wholeFileCall: s.ChunkSize.word == "auto",
		keeps:         s.Buffer == "keep" || s.Buffer == "concat",
		joins:         strings.HasPrefix(s.Buffer, "concat"),
		reuses:        s.Buffer == "reuse",
		text:          s.Encoding == "utf8",
		checking:      r.Mode == "check",
	}
	w.files, w.chunkSize = r.testFiles()
	w.cutSlices(s)
	w.crew = newCrew(s, int64(len(w.slices))*s.Passes, "chunks; use more data or a smaller chunk_size")
	if w.keeps {
		w.held = make([]any, int64(len(w.files))*s.Passes)
	}
	for i := 0; w.reuses && i < len(w.lanes); i++ {
		w.lanes[i].buffer = bytes.Repeat([]byte{1}, int(w.chunkSize))
	}
	return w
}

func (w *reading) cutSlices(s settings) {
	for i, f := range w.files {
		length := larger(1, f.Size)
		if s.Strategy == "threads" {
			share := int64(0)
			if s.Concurrency.count > 0 {
				share = smaller(f.Size/s.Concurrency.count, longestSlice)
			}
			length = larger(1, share/w.chunkSize) * w.chunkSize
		}
		for from := int64(0); from == 0 || from < f.Size; from += length {
			w.slices = append(w.slices, slice{i, from, smaller(from+length, f.Size)})
		}
	}
}

func (w *reading) check(f *file, offset int64, data []byte) {
	if w.checking && !holdsContent(f, w.text, offset, data) {
		fail("failed", "verification failed: %s is not what was written, from byte %d on", f.Path, offset)
	}
}

func decode(f *file, data []byte) string {
	if !utf8.Valid(data) {
		fail("failed", "%s is not valid UTF-8: something changed it", f.Path)
	}
	return string(data)
}

func (w *reading) complete(operation int64, f *file, data []byte, l *lane) {
	l.operations++
	if w.reuses {
		return
	}
	w.check(f, 0, data)
	switch {
	case w.text && w.keeps:
		w.held[operation] = decode(f, data)
	case w.text:
		decode(f, data)
	case w.keeps:
		w.held[operation] = data
	}
}

func (w *reading) readFile(operation int64, f *file, l *lane) {
	data, err := os.ReadFile(f.Path)
	must(err)
	if w.joins {
		data = bytes.Join([][]byte{data}, nil)
	}
	l.bytes += int64(len(data))
	w.complete(operation, f, data, l)
}

func (w *reading) open(t *transfer, f *file) {
	handle, err := os.Open(f.Path)
	must(err)
	t.handle = handle
	if w.joins {
		t.pieces = make([][]byte, (f.Size+w.chunkSize-1)/w.chunkSize)
	} else if !w.reuses {
		t.whole = make([]byte, f.Size)
	}
}

func (w *reading) readChunk(t *transfer, f *file, offset int64, l *lane) {
	length := smaller(w.chunkSize, f.Size-offset)
	var chunk []byte
	switch {
	case w.joins:
		chunk = make([]byte, length)
		t.pieces[offset/w.chunkSize] = chunk
	case w.reuses:
		chunk = l.buffer[:length]
		for i := 0; w.checking && i < len(chunk); i++ {
			chunk[i] = 0xFF // stale memory must not pass for a read
		}
	default:
		chunk = t.whole[offset : offset+length]
	}
	got, err := t.handle.ReadAt(chunk, offset)
	if err != nil {
		must(fmt.Errorf("read %s: %w", f.Path, err))
	}
	l.bytes += int64(got)
	w.check(f, offset, chunk)
	if w.reuses && w.text {
		decode(f, chunk)
	}
}

func (w *reading) readSlice(operation int64, part slice, l *lane) {
	f := &w.files[part.file]
	t := &transfer{}
	shared := part.to-part.from < f.Size
	if shared {
		first, _ := w.split.LoadOrStore(operation, t)
		t = first.(*transfer)
	}
	t.opening.Do(func() { w.open(t, f) })
	for offset := part.from; offset < part.to; offset += w.chunkSize {
		w.readChunk(t, f, offset, l)
	}
	if t.arrived.Add(part.to-part.from) < f.Size {
		return
	}
	if shared {
		w.split.Delete(operation)
	}
	must(t.handle.Close())
	if w.joins {
		t.whole = bytes.Join(t.pieces, nil)
	}
	w.complete(operation, f, t.whole, l)
}

func (w *reading) iterate(bool) {
	perPass := int64(len(w.slices))
	w.run(func(task int64, l *lane) {
		part := w.slices[task%perPass]
		operation := task/perPass*int64(len(w.files)) + int64(part.file)
		if w.wholeFileCall {
			w.readFile(operation, &w.files[part.file], l)
		} else {
			w.readSlice(operation, part, l)
		}
	})
}

func (w *reading) settle(t *tally) {
	w.crew.settle(t)
	for i := range w.held {
		w.held[i] = nil
	}
}
