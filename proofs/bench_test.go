//go:build linux

package proofs

import (
	"context"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"fitproof.example/fitproof/internal/agent"
)

// BenchmarkSoak runs at least 1,000 reference trials while a busy loop holds every core.
// It fails on a wrong verdict or a leak, and reports fitproof's own CPU time, without the agents'.
func BenchmarkSoak(b *testing.B) {
	for range runtime.NumCPU() {
		busy, err := agent.Start(agent.Spec{Command: []string{"sh", "-c", "while :; do :; done"}})
		if err != nil {
			b.Fatal(err)
		}
		defer busy.Close()
	}
	dir, trials, start := b.TempDir(), 0, ownCPU()
	goroutines, files := runtime.NumGoroutine(), openFiles()
	for trials < 1000*b.N {
		r, err := Prove(context.Background(), Harness{}, Options{Dir: dir})
		if err != nil || r.Verdict != Reached {
			b.Fatalf("%+v, %v", r, err)
		}
		for _, t := range r.Trials {
			if trials++; strings.HasPrefix(t.Reference, "sound") != (t.Verdict == Pass) {
				b.Errorf("wrong verdict: %+v", t)
			}
		}
	}
	b.ReportMetric(float64(trials), "trials")
	b.ReportMetric(float64((ownCPU()-start).Microseconds())/1000/float64(trials), "cpu-ms/trial")
	wantNoProcess(b, dir)
	for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > goroutines || openFiles() > files; runtime.Gosched() {
		if time.Now().After(deadline) {
			b.Fatalf("goroutines went from %d to %d, files and sockets from %d to %d", goroutines, runtime.NumGoroutine(), files, openFiles())
		}
	}
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}
