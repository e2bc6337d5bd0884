//go:build !unix

package harness

import "os/exec"

func killGroupOnCancel(*exec.Cmd) {}
