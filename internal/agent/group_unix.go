//go:build unix

package agent

import (
	"errors"
	"syscall"
)

func ownGroup(extra *syscall.SysProcAttr) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{}
	if extra != nil {
		*attr = *extra
	}
	attr.Setpgid = true
	dieWithParent(attr)
	return attr
}

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

// reapGroup waits for the members of a killed group that this process has adopted.
func reapGroup(leader int) {
	for {
		if _, err := syscall.Wait4(-leader, nil, 0, nil); err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
