//go:build unix

// Command run measures "fitproof run" on one-step files against a loopback agent, and promptfoo on the same tests.
//
//	go run ./bench/run -fitproof ./fitproof [-promptfoo PATH]
//
// It exits 1 if a target is missed. The agent's own work is in this process, and is not counted.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	tests    = 1000
	parallel = "8"
)

func main() {
	fitproof := flag.String("fitproof", "fitproof", "the program to measure")
	promptfoo := flag.String("promptfoo", "", "promptfoo's program, to measure it too")
	runs := flag.Int("runs", 5, "runs of each, of which the median is shown")
	flag.Parse()
	dir, err := os.MkdirTemp("", "fitproof-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{dir: dir, runs: max(*runs, 1)}
	agent := httptest.NewServer(b)
	b.url = agent.URL
	err = b.compare(*fitproof, *promptfoo)
	agent.Close()
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	dir, url string
	runs     int
	turns    atomic.Int64
	missed   bool
}

// ServeHTTP is the agent. It is also the proxy that refuses whatever promptfoo tries to send elsewhere.
func (b *bench) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content string } }
	if r.URL.Path != "/agent" || json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) != 1 {
		http.Error(w, "refused", http.StatusForbidden)
		return
	}
	b.turns.Add(1)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"content": %q, "tool_calls": [], "cost": 0.001}`, "Done: "+request.Messages[0].Content)
}

func (b *bench) compare(fitproof, promptfoo string) error {
	small, err := b.fitproof(fitproof, tests)
	if err != nil {
		return err
	}
	large, err := b.fitproof(fitproof, 10*tests)
	if err != nil {
		return err
	}
	b.target("CPU seconds for 1,000 files", small.cpu, "under 0.35", small.cpu < 0.35)
	b.target("Peak MB for 1,000 files", small.megabytes, "under 60", small.megabytes < 60)
	b.target("CPU for ten times the files, as a multiple", large.cpu/small.cpu, "at most 12", large.cpu <= 12*small.cpu)
	if promptfoo != "" {
		other, err := b.promptfoo(promptfoo)
		if err != nil {
			return err
		}
		b.target("promptfoo's CPU, as a multiple", other.cpu/small.cpu, "at least 30", other.cpu >= 30*small.cpu)
	}
	if b.missed {
		return errors.New("a target was missed")
	}
	return nil
}

func (b *bench) target(what string, figure float64, goal string, met bool) {
	fmt.Printf("%s: %.2f (target %s, met: %v)\n", what, figure, goal, met)
	b.missed = b.missed || !met
}

const scenarioFile = `name: order-%[1]d
agent:
  endpoint: %[2]s/agent
  method: POST
steps:
  - user: Move order %[1]d to Friday
    expect:
      contains: ["order %[1]d "]
      not_contains: [error]
`

func (b *bench) fitproof(program string, n int) (usage, error) {
	dir := filepath.Join(b.dir, fmt.Sprint(n))
	err := os.Mkdir(dir, 0o777)
	for i := 0; i < n && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%05d.yaml", i)), fmt.Appendf(nil, scenarioFile, i, b.url), 0o666)
	}
	if err != nil {
		return usage{}, err
	}
	return b.measure(n, nil, program, "run", dir, "--parallel", parallel)
}

const (
	promptfooConfig = `prompts: ["{{user}}"]
providers:
  - id: http
    config:
      url: %s/agent
      method: POST
      headers: {Content-Type: application/json}
      body: {messages: [{role: user, content: "{{prompt}}"}]}
      transformResponse: json.content
tests:
`
	promptfooTest = `  - vars: {user: Move order %[1]d to Friday}
    assert: [{type: contains, value: "order %[1]d "}, {type: not-contains, value: error}]
`
)

// promptfoo gets its cheapest settings: one file, and no cache, database or table.
func (b *bench) promptfoo(program string) (usage, error) {
	config, path := fmt.Appendf(nil, promptfooConfig, b.url), filepath.Join(b.dir, "promptfooconfig.yaml")
	for i := range tests {
		config = fmt.Appendf(config, promptfooTest, i)
	}
	if err := os.WriteFile(path, config, 0o666); err != nil {
		return usage{}, err
	}
	offline := []string{"HOME=" + b.dir, "PROMPTFOO_CONFIG_DIR=" + b.dir, "PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1"}
	for _, setting := range []string{"HTTP_PROXY=" + b.url, "HTTPS_PROXY=" + b.url, "NO_PROXY=127.0.0.1"} {
		offline = append(offline, setting, strings.ToLower(setting))
	}
	return b.measure(tests, offline, program, "eval", "-c", path, "-j", parallel,
		"--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar")
}

type usage struct{ cpu, wall, megabytes float64 }

// measure counts a run only if it passed, and sent each test's turn exactly once.
func (b *bench) measure(turns int, env []string, command ...string) (usage, error) {
	var all []usage
	for range b.runs {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Env = append(os.Environ(), env...)
		began := time.Now()
		output, err := cmd.CombinedOutput()
		if sent := b.turns.Swap(0); err != nil || sent != int64(turns) {
			return usage{}, errors.Join(fmt.Errorf("%s sent %d of %d turns, and said: %.2000s", command[0], sent, turns, output), err)
		}
		state := cmd.ProcessState
		peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS != "darwin" {
			peak *= 1024
		}
		all = append(all, usage{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(began).Seconds(), peak / 1e6})
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	median := all[len(all)/2]
	fmt.Printf("%-10s %6d tests: %6.3f s CPU, %6.3f s wall, %4.0f MB\n", filepath.Base(command[0]), turns, median.cpu, median.wall, median.megabytes)
	return median, nil
}
