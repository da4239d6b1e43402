package main

// The metadata workload. docs/worker-protocol.md says where its files lie. The daemon checks what is
// left on the disk, and this checks what stat and list return.

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
)

type tree struct {
	*crew
	*request
	folders      []string
	files        []file
	data         randomData
	rounds       int64
	changed      bool
	sumOfIndexes atomic.Int64
}

func newTree(r *request) workload {
	s := r.Case
	w := &tree{request: r, rounds: 1}
	count := int64(len(s.FileSizes)) * s.Copies
	if w.onlyLooks() {
		w.rounds = s.Passes
	} else {
		count *= s.Passes
	}
	for i := int64(0); i < s.Directories; i++ {
		w.folders = append(w.folders, fmt.Sprintf("%s/%d", r.OutputDirectory, i))
		must(os.Mkdir(w.folders[i], 0o755))
	}
	largest := int64(0)
	for i := int64(0); i < count; i++ {
		size := s.FileSizes[i/s.Copies%int64(len(s.FileSizes))]
		w.files = append(w.files, file{fmt.Sprintf("%s/%d", w.folders[i%s.Directories], i), size, i})
		largest = larger(largest, size)
	}
	w.data = newRandomData(largest)
	for i := 0; s.Operation != "create" && i < len(w.files); i++ {
		w.create(&w.files[i])
	}
	if s.Operation == "list" {
		w.crew = newCrew(s, s.Directories*w.rounds, "folders; add directories or passes")
	} else {
		w.crew = newCrew(s, count*w.rounds, "files; add copies or passes")
	}
	return w
}

func (w *tree) onlyLooks() bool {
	return w.Case.Operation == "stat" || w.Case.Operation == "list"
}

// Working out the real content would cost more than writing it, so only the check does.
func (w *tree) create(f *file) {
	data := w.data.view(f.index, f.Size)
	if w.Mode == "check" {
		data = make([]byte, f.Size)
		fillContent(f, false, 0, data)
	}
	handle, err := os.Create(f.Path)
	must(err)
	if len(data) > 0 {
		_, err = handle.Write(data)
		must(err)
	}
	closeNew(handle, w.Case.Fsync == "file")
}

func (w *tree) listed(entries []os.DirEntry, l *lane) {
	sum := int64(0)
	for _, entry := range entries {
		index, err := strconv.ParseInt(entry.Name(), 10, 64)
		must(err)
		sum += index
	}
	w.sumOfIndexes.Add(sum)
	l.operations += int64(len(entries))
}

func (w *tree) perform(task int64, l *lane) {
	f := &w.files[task%int64(len(w.files))]
	switch w.Case.Operation {
	case "list":
		entries, err := os.ReadDir(w.folders[task%int64(len(w.folders))])
		must(err)
		w.listed(entries, l)
		return
	case "stat":
		status, err := os.Stat(f.Path)
		must(err)
		if status.Size() != f.Size {
			fail("failed", "verification failed: stat gave the wrong size for %s", f.Path)
		}
	case "create":
		w.create(f)
		l.bytes += f.Size
	case "rename":
		must(os.Rename(f.Path, f.Path+".renamed"))
	case "delete":
		must(os.Remove(f.Path))
	}
	w.sumOfIndexes.Add(f.index)
	l.operations++
}

// reset undoes the last iteration.
func (w *tree) reset() {
	for i := 0; w.changed && i < len(w.files); i++ {
		switch f := &w.files[i]; w.Case.Operation {
		case "create":
			must(os.Remove(f.Path))
		case "rename":
			must(os.Rename(f.Path+".renamed", f.Path))
		case "delete":
			w.create(f)
		}
	}
	w.changed = !w.onlyLooks()
}

func (w *tree) iterate(bool) {
	w.run(w.perform)
}

func (w *tree) settle(t *tally) {
	count := int64(len(w.files))
	if w.sumOfIndexes.Swap(0) != w.rounds*count*(count-1)/2 {
		fail("failed", "verification failed: some files were missed, or met twice")
	}
	w.crew.settle(t)
	t.counters["io_operations"] = t.operations
}
