package main

// What the kernel has counted for this process.

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

type counters map[string]int64

var block [8192]byte

// readOwn makes exactly one read call, and leaves no garbage. It gives nil on failure.
func readOwn(path string) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	length, err := syscall.Read(fd, block[:])
	if err != nil {
		return nil
	}
	return block[:length]
}

func field(text []byte, name string) int64 {
	_, rest, _ := bytes.Cut(text, []byte("\n"+name+":"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	value, _ := strconv.ParseInt(string(bytes.Trim(line, " \tkB")), 10, 64)
	return value
}

func (c counters) addCPU(sign int64) {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	c["user_cpu_ns"] += sign * usage.Utime.Nano()
	c["system_cpu_ns"] += sign * usage.Stime.Nano()
	c["minor_page_faults"] += sign * int64(usage.Minflt)
	c["major_page_faults"] += sign * int64(usage.Majflt)
	c["voluntary_context_switches"] += sign * int64(usage.Nvcsw)
	c["involuntary_context_switches"] += sign * int64(usage.Nivcsw)
}

func (c counters) addIO(sign, ownReads int64) {
	if text := readOwn("/proc/self/io"); text != nil {
		c["read_calls"] += sign * (field(text, "syscr") + ownReads)
		c["write_calls"] += sign * field(text, "syscw")
		c["storage_read_bytes"] += sign * field(text, "read_bytes")
	}
}

// meter adds what happens between each start and stop to its totals. Either may be repeated.
type meter struct {
	totals  counters
	running bool
}

func (m *meter) start() {
	if !m.running {
		m.totals.addIO(-1, 1)
		m.totals.addCPU(-1)
	}
	m.running = true
}

func (m *meter) stop() {
	if m.running {
		m.totals.addCPU(1)
		m.totals.addIO(1, 0)
	}
	m.running = false
}

func memory(name string) int64 {
	return field(readOwn("/proc/self/status"), name) * 1024
}

// resetPeak forgets the memory that parsing the request took, where the kernel allows.
func resetPeak() {
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
