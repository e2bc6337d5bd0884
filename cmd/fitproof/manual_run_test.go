//go:build frameworks

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each page's sh blocks run in order, in a directory that holds only a copy of examples.
func TestManualsExamplesRun(t *testing.T) {
	for name, page := range manual(t) {
		lines := fenced(page, "sh")
		if len(lines) == 0 || name == "examples/recording/README.md" { // that one needs a server: see TestRecordingExample
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, script := t.TempDir(), ""
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
				t.Fatal(err)
			}
			for _, line := range lines {
				if regexp.MustCompile(`--(online|retain|upstream|allow-host)`).MatchString(line) {
					t.Fatalf("%q would reach another host; fence it as shell", line)
				}
				want := "0"
				if said := regexp.MustCompile(`#.*exits (\d)`).FindStringSubmatch(line); said != nil {
					want = said[1]
				}
				script += fmt.Sprintf("%s\n[ $? = %s ] || exit 1\n", line, want)
			}
			shell := exec.Command("sh", "-xc", script)
			shell.Dir = dir
			if out, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, strings.ToValidUTF8(string(out[max(len(out)-4000, 0):]), ""))
			}
		})
	}
}
