package world

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fitproof.example/fitproof/internal/exact"
)

// tally has the tools "add" and "read", which both answer with the number of adds.
type tally struct{ adds atomic.Int64 }

func (*tally) Tools() []Tool {
	return []Tool{{Name: "add", Input: json.RawMessage(`{"type":"object"}`)}}
}

func (c *tally) Call(_ context.Context, call Call) Reply {
	if call.Tool == "add" {
		c.adds.Add(1)
	}
	return OK(map[string]int64{"n": c.adds.Load()})
}

func injected(t *testing.T, kill func(), faults ...Fault) (*Injector, *tally, string) {
	tools := &tally{}
	in := Inject(Handler(tools), faults, kill)
	server := httptest.NewServer(in)
	t.Cleanup(server.Close)
	return in, tools, server.URL
}

func outcome(url, body string) string {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return "dropped"
	}
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, reply)
}

func TestEachFaultStrikesOnlyItsCall(t *testing.T) {
	const gateway = `504 {"error":"gateway timeout"}`
	cases := map[string]struct {
		second string
		after  int // adds after the third call
	}{
		"error": {`503 {"error":"down"}`, 2}, "reply": {`503 {"error":"down"}`, 2},
		"delay": {`200 {"n":2}`, 3}, "malformed": {`200 {"error":"down"}`, 3},
		"commit-then-timeout": {"dropped", 3}, "commit-then-reset": {"dropped", 3}, "commit-then-504": {gateway, 3},
		"lost-before-commit": {"dropped", 2}, "late-commit": {gateway, 3}, "kill-after-commit": {"dropped", 3},
	}
	for _, kind := range FaultKinds() {
		var killed atomic.Bool
		in, _, url := injected(t, func() { killed.Store(true) },
			Fault{Tool: "add", Call: 2, Kind: kind, Reply: Refuse(503, "down"), Delay: time.Millisecond})
		for i, want := range []string{`200 {"n":1}`, cases[kind].second, fmt.Sprintf(`200 {"n":%d}`, cases[kind].after)} {
			if got := outcome(url+"/tools/add", "{}"); got != want {
				t.Errorf("%s, call %d: got %s, want %s", kind, i+1, got, want)
			}
		}
		if seen := in.Settle(); len(seen) != 3 || seen[1].Fault != kind || !in.Fired(0) || killed.Load() != (kind == "kill-after-commit") {
			t.Errorf("%s: saw %v, killed %v", kind, seen, killed.Load())
		}
	}
}

func TestLateCommitEscapesAnEarlyReadAndLandsOnce(t *testing.T) {
	in, tools, url := injected(t, nil, Fault{Tool: "add", Call: 1, Kind: "late-commit", Delay: time.Hour})
	outcome(url+"/tools/add", "{}")
	if got := outcome(url+"/tools/read", "{}"); got != `200 {"n":0}` {
		t.Errorf("an early read got %s", got)
	}
	in.Settle()
	in.Settle()
	if n := tools.adds.Load(); n != 1 {
		t.Errorf("it landed %d times", n)
	}
}

func TestFaultsPickPlainRequestsByPathAndArguments(t *testing.T) {
	in, _, url := injected(t, nil,
		Fault{Tool: "POST /orders/*", Kind: "reply", Reply: OK("fixed"), Args: func(v *exact.Value) bool { return v.Get("rush") != nil }},
		Fault{Tool: "other", Kind: "error"})
	if got := outcome(url+"/orders/7", "{}"); !strings.HasPrefix(got, "404") {
		t.Errorf("other arguments got %s", got)
	}
	if got := outcome(url+"/orders/7?rush=1", ""); got != `200 "fixed"` || in.Fired(1) {
		t.Errorf("got %s", got)
	}
}

func TestFaultsOverMCP(t *testing.T) {
	in, tools, url := injected(t, nil,
		Fault{Tool: "add", Call: 1, Kind: "error", Reply: Refuse(503, "down")},
		Fault{Tool: "add", Call: 2, Kind: "delay"},
		Fault{Tool: "add", Call: 3, Kind: "commit-then-504"})
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	add := &mcp.CallToolParams{Name: "add", Arguments: map[string]int{"x": 1}}
	for _, wantError := range []bool{true, false} {
		if result, err := session.CallTool(t.Context(), add); err != nil || result.IsError != wantError {
			t.Fatalf("got %+v, %v", result, err)
		}
	}
	if _, err := session.CallTool(t.Context(), add); err == nil || tools.adds.Load() != 2 {
		t.Errorf("got %v after %d adds", err, tools.adds.Load())
	}
	if seen := in.Settle(); len(seen) != 3 || seen[0].Args.Canonical() != `{"x":1}` {
		t.Errorf("saw %v", seen)
	}
}
