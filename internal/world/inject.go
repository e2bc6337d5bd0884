package world

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"fitproof.example/fitproof/internal/exact"
)

// The kinds of Fault, besides the commit faults.
const (
	ErrorFault     = "error"     // Reply comes back, and the tool does not run
	ReplyFault     = "reply"     // the same, with a reply that looks sound
	DelayFault     = "delay"     // the tool runs after Delay
	MalformedFault = "malformed" // the tool runs, and Reply.Body or else broken JSON comes back
)

// How long a commit fault holds a reply, or a late commit waits, when its Delay is zero.
const (
	DefaultHold   = 5 * time.Second
	DefaultSettle = time.Second
)

// FaultKinds lists every kind of Fault.
func FaultKinds() []string {
	kinds := []string{ErrorFault, DelayFault, ReplyFault, MalformedFault}
	for _, f := range CommitFaults() {
		kinds = append(kinds, string(f))
	}
	return kinds
}

// Fault breaks a chosen call.
type Fault struct {
	Tool  string                  // a tool's name, or "POST /orders/*" for a plain HTTP API; a pattern as in path.Match
	Args  func(*exact.Value) bool // if set, only the calls that it accepts count
	Call  int                     // which of those calls, from 1; 0 is every one
	Kind  string
	Reply Reply
	Delay time.Duration
}

// Seen is a call that reached an Injector.
type Seen struct {
	Tool  string
	Args  *exact.Value
	Fault string // the kind that struck it, if any
}

// Injector stands in front of tools, be they simulated, recorded or real. It notes every call and breaks the chosen ones.
type Injector struct {
	next   http.Handler
	faults []Fault
	kill   func()

	mu      sync.Mutex
	counts  []int
	fired   []bool
	seen    []Seen
	pending []*heldCall
}

// heldCall is a call that will reach the tools whether or not its client waits.
type heldCall struct {
	tool string
	due  time.Time // of a late commit; zero for any other
	land func() *capture
}

// Inject puts faults in front of next. kill is for KillAfterCommit, and must end the agent's process or see that it is ended.
func Inject(next http.Handler, faults []Fault, kill func()) *Injector {
	return &Injector{next: next, faults: faults, kill: kill, counts: make([]int, len(faults)), fired: make([]bool, len(faults))}
}

func (in *Injector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	calls, body, err := identify(r)
	if err != nil {
		Drop().Write(w) // the client left before it had said what it wanted
	}
	var fault *Fault
	for _, call := range calls {
		in.landLate(call.tool)
		// One call of a batch cannot be broken alone, and a body that was not read whole cannot be held.
		fault = in.note(call, len(calls) == 1 && len(body) <= MaxRequestBytes)
	}
	switch {
	case fault == nil:
		in.next.ServeHTTP(w, r)
	case fault.Kind == ErrorFault, fault.Kind == ReplyFault:
		calls[0].dress(fault.Reply).Write(w)
	case fault.Kind == DelayFault:
		land := in.hold(r, body, &heldCall{})
		select {
		case <-time.After(fault.Delay):
			land().copyTo(w)
		case <-r.Context().Done(): // as a real server would, it does the work all the same
			time.AfterFunc(fault.Delay, func() { land() })
		}
	case fault.Kind == MalformedFault:
		in.hold(r, body, &heldCall{})()
		reply := Reply{Status: http.StatusOK, Body: fault.Reply.Body}
		if reply.Body == nil {
			reply.Body = []byte(`{"result": {"id": "`)
		}
		reply.Write(w)
	default:
		in.loseReply(r, body, calls[0].tool, fault).Write(w)
	}
}

func (in *Injector) loseReply(r *http.Request, body []byte, tool string, fault *Fault) Reply {
	kind := CommitFault(fault.Kind)
	if kind == LateCommit {
		in.hold(r, body, &heldCall{tool: tool, due: time.Now().Add(cmp.Or(fault.Delay, DefaultSettle))})
	} else if kind.CommitsAtOnce() {
		in.hold(r, body, &heldCall{})()
	}
	if kind == KillAfterCommit {
		in.kill()
	}
	return kind.Lose(r.Context(), cmp.Or(fault.Delay, DefaultHold))
}

// note counts a call for every fault that it fits, and returns the first that strikes.
func (in *Injector) note(call sighting, breakable bool) (struck *Fault) {
	in.mu.Lock()
	defer in.mu.Unlock()
	seen := Seen{Tool: call.tool, Args: call.args}
	for i := range in.faults {
		f := &in.faults[i]
		if fits, _ := path.Match(f.Tool, call.tool); !fits || f.Args != nil && !f.Args(call.args) {
			continue
		}
		in.counts[i]++
		if struck == nil && breakable && (f.Call == 0 || f.Call == in.counts[i]) {
			struck, seen.Fault, in.fired[i] = f, f.Kind, true
		}
	}
	in.seen = append(in.seen, seen)
	return struck
}

// hold returns a function that passes the call to the tools, once, however often it is used.
func (in *Injector) hold(r *http.Request, body []byte, held *heldCall) func() *capture {
	request := r.Clone(context.Background())
	request.Body = io.NopCloser(bytes.NewReader(body))
	held.land = sync.OnceValue(func() *capture { return captured(in.next, request) })
	in.mu.Lock()
	defer in.mu.Unlock()
	in.pending = append(in.pending, held)
	return held.land
}

// landLate lands each late commit that is due, or whose tool is being called again.
func (in *Injector) landLate(tool string) {
	in.mu.Lock()
	pending := slices.Clone(in.pending)
	in.mu.Unlock()
	for _, held := range pending {
		if !held.due.IsZero() && (held.tool == tool || time.Now().After(held.due)) {
			held.land()
		}
	}
}

// Settle ends a turn. It lands the calls that are still held, and returns all that came since the last turn.
func (in *Injector) Settle() []Seen {
	in.mu.Lock()
	seen, pending := in.seen, in.pending
	in.seen, in.pending = nil, nil
	in.mu.Unlock()
	for _, held := range pending {
		held.land()
	}
	return seen
}

// Fired reports whether the fault at an index has struck. A run in which it never did has not tested it.
func (in *Injector) Fired(fault int) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.fired[fault]
}
