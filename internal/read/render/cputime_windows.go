package render

import (
	"syscall"
	"time"
)

// cpuTime is the processor time that this process has used.
func cpuTime() time.Duration {
	const tick = 100 * time.Nanosecond
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()                               // it is a constant
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // it fails only for bad arguments
	ticks := func(t syscall.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * tick
}
