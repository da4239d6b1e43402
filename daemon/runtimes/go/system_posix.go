//go:build !windows

package main

// The clock and the counters of Linux and macOS.

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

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

func memory(name string) int64 {
	if text := readOwn("/proc/self/status"); text != nil {
		return field(text, name) * 1024
	}
	// macOS has only the peak, in bytes, so growth counts from the highest that it has been.
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return int64(usage.Maxrss)
}

// resetPeak forgets the memory that parsing the request took, where the kernel allows.
func resetPeak() {
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func now() time.Time {
	return time.Now()
}

// descriptorLimit gives the limit that an error is due to, or 0.
func descriptorLimit(err error) uint64 {
	var limit syscall.Rlimit
	if errors.Is(err, syscall.EMFILE) && syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		return uint64(limit.Cur)
	}
	return 0
}
