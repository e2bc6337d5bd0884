//go:build unix

package harness

import (
	"os/exec"
	"syscall"
)

// killGroupOnCancel makes an interrupt end an installer's children too.
func killGroupOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
