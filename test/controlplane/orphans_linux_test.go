//go:build e2e

package controlplane

import "syscall"

func init() { childAttributes = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
