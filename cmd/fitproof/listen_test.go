package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

// The agent knows one address for its tools, and reads neither the variable nor the header.
func TestToolsAtAFixedAddress(t *testing.T) {
	var liveCalls atomic.Int32
	live := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			liveCalls.Add(1)
		}
		fmt.Fprint(w, `{"price":25}`)
	}))
	defer live.Close()
	var fixed string
	agent := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"content": clerkTurn("http://"+fixed, "")})
	}))
	defer agent.Close()
	spare := httptest.NewServer(nil)
	fixed = spare.Listener.Addr().String()
	spare.Close()
	agent.Start()

	t.Chdir(t.TempDir())
	const plain = "steps: [{user: Refund order 7, expect: {contains: price}}]\n"
	for name, content := range map[string]string{"plain.yaml": plain, "replayed.yaml": plain + "world: {recording: run.json}\n"} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct {
		command string
		code    int
		says    string
	}{
		{"recording record plain.yaml --out run.json --upstream " + live.URL + " --listen " + fixed, 0, "2 calls"},
		{"recording replay run.json --repeat 3 --listen " + fixed, 0, "0 of 3"},
		{"recording replay run.json", 1, "call missing"},
		{"run replayed.yaml --repeat 4 --parallel 4 --listen " + fixed, 0, "1 passed"},
		{"run replayed.yaml --listen " + live.Listener.Addr().String(), 2, "choose another port"},
		{"run plain.yaml --listen 8700", 2, "give a loopback address"},
	} {
		cmd := exec.Command("fitproof", append(strings.Fields(step.command), "--endpoint", agent.URL)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != step.code || !strings.Contains(string(out), step.says) {
			t.Fatalf("%s: %v, want %d and %q\n%s", step.command, cmd.ProcessState, step.code, step.says, out)
		}
	}
	if n := liveCalls.Load(); n != 2 {
		t.Errorf("%d calls reached the live tools, and the recording made 2", n)
	}
}
