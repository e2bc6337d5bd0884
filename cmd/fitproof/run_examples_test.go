//go:build frameworks

package main

import (
	"os/exec"
	"strings"
	"testing"
)

// The examples' agents are in Python.
func TestRunExamples(t *testing.T) {
	for want, args := range map[string][]string{
		"6 tests: 6 passed":           {"examples/suite", "examples/refund"},
		"3 tests: 0 passed, 3 failed": {"examples/refund", "--agent", "python3 examples/refund/only_says_so.py"},
	} {
		cmd := exec.Command("fitproof", append([]string{"run"}, args...)...)
		cmd.Dir = "../.."
		if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%v: want %s, got:\n%s", args, want, out)
		}
	}
}
