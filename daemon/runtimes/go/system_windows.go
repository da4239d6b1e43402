package main

// The clock and the counters of Windows.

import (
	"syscall"
	"time"
	"unsafe"
)

var (
	kernel32      = syscall.NewLazyDLL("kernel32.dll")
	counter       = kernel32.NewProc("QueryPerformanceCounter")
	frequency     = ask(kernel32.NewProc("QueryPerformanceFrequency"))
	getMemoryInfo = kernel32.NewProc("K32GetProcessMemoryInfo")
	self, _       = syscall.GetCurrentProcess()
)

func ask(call *syscall.LazyProc) (value int64) {
	_, _, _ = syscall.SyscallN(call.Addr(), uintptr(unsafe.Pointer(&value)))
	return value
}

// now counts from the boot. Go's own clock moves only at a tick of the system's, every 1 to 16 ms.
func now() time.Time {
	count := ask(counter)
	return time.Unix(count/frequency, count%frequency*int64(time.Second)/frequency)
}

func nanoseconds(span syscall.Filetime) int64 {
	return (int64(span.HighDateTime)<<32 | int64(span.LowDateTime)) * 100
}

func (c counters) addCPU(sign int64) {
	var ignored, kernel, user syscall.Filetime
	must(syscall.GetProcessTimes(self, &ignored, &ignored, &kernel, &user))
	c["user_cpu_ns"] += sign * nanoseconds(user)
	c["system_cpu_ns"] += sign * nanoseconds(kernel)
}

func (c counters) addIO(sign, ownReads int64) {}

// memory gives the peak for any name, so growth counts from the highest that it has been.
func memory(string) int64 {
	var info struct {
		size, faults   uint32
		peakWorkingSet uintptr
		others         [7]uintptr
	}
	_, _, _ = getMemoryInfo.Call(uintptr(self), uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	return int64(info.peakWorkingSet)
}

func resetPeak() {}

func descriptorLimit(error) uint64 {
	return 0
}
