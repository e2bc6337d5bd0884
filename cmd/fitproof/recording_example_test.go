//go:build frameworks

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// TestRecordingExample runs the commands in the example's README, in a copy of the folder.
func TestRecordingExample(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"recording", "refund"} {
		if err := os.CopyFS(filepath.Join(root, name), os.DirFS(filepath.Join("..", "..", "examples", name))); err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(root, "recording")
	address := startServer(t, "python3", filepath.Join(dir, "staging.py"), "0")

	readme, _ := os.ReadFile(filepath.Join(dir, "README.md"))
	wants := []struct {
		status int
		output string
	}{{0, "Same behaviour"}, {1, "never seen"}, {1, "was 2000, now 20"}, {0, "Same behaviour"}, {0, "Repeated 1 read"}}
	for line := range strings.Lines(string(readme)) {
		if !strings.HasPrefix(line, "fitproof ") {
			continue
		}
		words, _ := shellquote.Split(strings.ReplaceAll(line, "http://127.0.0.1:9000", address))
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "COLUMNS=1000")
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != wants[0].status || !strings.Contains(string(output), wants[0].output) {
			t.Errorf("%sexited %d, want %+v:\n%s", line, cmd.ProcessState.ExitCode(), wants[0], output)
		}
		wants = wants[1:]
	}
	if len(wants) > 0 {
		t.Errorf("%d commands are missing from the README", len(wants))
	}
}

// startServer runs a program until the test ends, and returns the address that it prints once it listens.
func startServer(t *testing.T, program string, args ...string) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), program, args...)
	says, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	address, _ := bufio.NewReader(says).ReadString('\n')
	return strings.TrimSpace(address)
}
