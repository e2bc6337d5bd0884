package scenario

import (
	"net/http"
	"slices"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/world"
	"fitproof.example/fitproof/scenario/internal/match"
	"fitproof.example/fitproof/scenario/internal/sim"
	"fitproof.example/fitproof/scenario/recording"
)

// stage is one trial's tools, with the scenario's faults in front. Its zero value is a test with no tools.
type stage struct {
	url         string
	injector    *world.Injector
	served      []string          // the tools that are known to be here
	simulation  *sim.Instance     // nil unless the tools are simulated
	follower    Tools             // the tools, if they want to know when a turn ends
	replay      *recording.Replay // nil unless they are a recording
	missed      int               // how many of its misses have been reported
	checkpoints map[string]*exact.Value
}

// set serves fresh tools until strike is called.
func (s *stage) set(r *run, t *test, kill func()) (strike func()) {
	if !t.hasTools() {
		return func() {}
	}
	var handler http.Handler
	switch {
	case t.tools != nil:
		s.follower, handler = t.tools, t.tools
	case t.recorded != nil:
		s.replay, s.served = t.recorded.player.Replay(), t.recorded.tools
		s.follower, handler = s.replay, s.replay
	default:
		s.simulation, s.served = t.World.Simulated.New(), t.World.Simulated.ToolNames()
		handler = world.Handler(s.simulation)
		s.checkpoints = map[string]*exact.Value{}
		s.mark(match.Start)
	}
	var faults []world.Fault
	for _, f := range t.faults() {
		faults = append(faults, f.Ready)
	}
	s.injector = world.Inject(handler, faults, kill)
	if r.Listen == "" {
		s.url, strike = r.server.Mount(s.injector)
		return strike
	}
	leave := r.occupy("tools")
	s.url, strike = r.server.MountRoot(s.injector)
	unmount := strike
	return func() {
		unmount()
		leave()
	}
}

// mark keeps the state as a checkpoint.
func (s *stage) mark(name string) {
	if s.simulation != nil {
		s.checkpoints[name], _ = s.simulation.State()
	}
}

// settle ends a turn. Of a tool that is served here, only the calls that arrived count: a reply's list is a claim.
func (s *stage) settle(reply agent.Reply) (calls match.Calls, seen []world.Seen) {
	if s.injector == nil {
		return match.Calls{Made: reply.ToolCalls, Unknown: reply.Plain}, nil
	}
	seen = s.injector.Settle()
	calls.Served, calls.Unknown = s.served, reply.Plain && s.served != nil // behind a proxy, any tool may be served
	for _, call := range seen {
		calls.Made = append(calls.Made, agent.ToolCall{Name: call.Tool, Args: call.Args})
	}
	for _, claim := range reply.ToolCalls {
		if slices.Contains(s.served, claim.Name) || slices.ContainsFunc(seen, func(call world.Seen) bool { return call.Tool == claim.Name }) {
			calls.Claimed = append(calls.Claimed, claim)
		} else {
			calls.Made = append(calls.Made, claim)
		}
	}
	return calls, seen
}

// misses fails each call that the recording could not answer, whatever the agent made of the refusal.
func (s *stage) misses(line int) (results []match.Result) {
	if s.replay == nil {
		return nil
	}
	for _, miss := range s.replay.Misses()[s.missed:] {
		results = append(results, match.Result{Matcher: "recording", Line: line, Verdict: match.Fail, Expected: "only recorded calls", Got: miss.Message})
		s.missed++
	}
	return results
}

// broken is the fault of the tools themselves, if there has been one.
func (s *stage) broken() (err error) {
	if s.simulation != nil {
		_, err = s.simulation.State()
	} else if s.replay != nil {
		err = s.replay.Err()
	}
	return err
}

func (s *stage) checkState(states match.States) []match.Result {
	if s.simulation != nil {
		now, _ := s.simulation.State()
		return states.Check(now, s.checkpoints)
	}
	var results []match.Result
	for _, state := range states {
		results = append(results, match.Result{Matcher: "state", Line: state.Path.Line, Verdict: match.Inconclusive,
			Expected: "a check on " + state.Path.Value, Got: "other tools stood in for the simulated world"})
	}
	return results
}
