//go:build !linux

package agent

import "syscall"

// Sweep does nothing here: only Linux shows which processes carry a variable.
func Sweep(string) {}

// AdoptOrphans does nothing here.
func AdoptOrphans() (killAll func()) { return func() {} }

func marked(string) []int { return nil }

func dieWithParent(*syscall.SysProcAttr) {}
