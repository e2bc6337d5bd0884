package scenario

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/scenario/internal/spec"
	"fitproof.example/fitproof/scenario/internal/yamlfile"
	"fitproof.example/fitproof/scenario/recording"
)

// The variables of an agent that fitproof starts.
const (
	stateVariable = "FITPROOF_STATE"
	portVariable  = "FITPROOF_PORT"
	portMark      = "${" + portVariable + "}"
	anyPort       = "0" // stands for portMark in an endpoint, until a trial chooses one
)

// test is a scenario with its agent and tools settled.
type test struct {
	*spec.Scenario
	fn       Func
	endpoint agent.Endpoint
	command  []string // runs once a turn or, if there is an endpoint, serves it
	dir      string
	timeout  time.Duration
	tools    Tools // the target's
	recorded *recorded
}

// recorded is a recording that is some test's world.
type recorded struct {
	player *recording.Player
	tools  []string
}

func (t *test) hasTools() bool { return t.World != nil || t.tools != nil }

func (t *test) faults() []spec.Fault {
	if t.World == nil {
		return nil
	}
	return t.World.Faults
}

// binder joins scenarios to a target, and collects the values that must not be shown.
type binder struct {
	Target
	header     http.Header // the target's
	given      agent.Given
	recordings map[string]*recorded
}

func newBinder(target Target) (_ *binder, err error) {
	b := &binder{Target: target, recordings: map[string]*recorded{}}
	method := yamlfile.Text{Value: target.Method}
	if err := method.Choose("method", agent.Methods()); err != nil {
		return nil, text.At("--method", 0, err)
	}
	b.Method = method.Value
	b.header, err = b.given.Header(target.Headers)
	return b, text.At("--header", 0, err)
}

func (b *binder) bind(s *spec.Scenario) (*test, error) {
	t := &test{Scenario: s, tools: b.Tools, timeout: cmp.Or(b.Timeout, s.Agent.Timeout.Milliseconds(), agent.DefaultTimeout)}
	if err := b.bindAgent(t); err != nil {
		return nil, err
	}
	// Without a kill, a test of continuity would pass on what the old process remembered.
	kills := slices.ContainsFunc(s.Steps, func(step spec.Step) bool { return step.Restart }) ||
		slices.ContainsFunc(t.faults(), func(f spec.Fault) bool { return f.Kills() })
	if kills && t.command == nil {
		return nil, &text.Error{Cause: "this test has a restart or a kill, and fitproof can kill only an agent that it started",
			Next: `use "agent.serve" or "agent.command", without --endpoint`}
	}
	return t, b.bindWorld(t)
}

func (b *binder) bindWorld(t *test) error {
	if t.World == nil || t.tools != nil || t.World.Simulated != nil {
		return nil
	}
	if t.World.Recording.Line == 0 {
		return &text.Error{Line: t.World.Line, Cause: "the world has no tools",
			Next: `add "tools", "from" or "recording", or use it with 'fitproof recording record'`}
	}
	path, err := t.World.Recording.Existing(t.File)
	if err != nil {
		return err
	}
	if b.recordings[path] == nil {
		r, err := recording.Load(path)
		if err != nil {
			return err
		}
		player, err := recording.NewPlayer(r, recording.Rules{})
		if err != nil {
			return err
		}
		b.recordings[path] = &recorded{player, r.ToolNames()}
	}
	t.recorded = b.recordings[path]
	return nil
}

func (b *binder) bindAgent(t *test) error {
	a := t.Agent
	switch {
	case b.Func != nil:
		t.fn = b.Func
		return nil
	case b.Command != nil:
		t.command = b.Command
		return nil
	case b.Endpoint != "":
		return b.bindEndpoint(t, b.Endpoint, "--endpoint", 0)
	case a.Command.Line+a.Serve.Line > 0:
		t.command, t.dir = slices.Concat(a.Command.Words, a.Serve.Words), filepath.Dir(t.File)
		if err := agent.Check(t.command, t.dir); err != nil || a.Command.Line > 0 {
			return text.At("", a.Command.Line+a.Serve.Line, err)
		}
	case a.Endpoint.Line == 0:
		return &text.Error{Cause: "the test has no agent", Next: `add "agent" with an "endpoint", "command" or "serve", or use --endpoint`}
	}
	return b.bindEndpoint(t, cmp.Or(a.Endpoint.Value, "http://127.0.0.1:"+portMark+"/"), "", a.Endpoint.Line)
}

// bindEndpoint takes an address from a flag, or else from a line of the file.
func (b *binder) bindEndpoint(t *test, written, flag string, line int) error {
	if t.command != nil {
		written = strings.ReplaceAll(written, portMark, anyPort)
	}
	address, err := b.given.URL(written)
	if err != nil {
		return text.At(flag, line, err)
	}
	header := b.header.Clone()
	for _, name := range slices.Sorted(maps.Keys(t.Agent.Headers)) {
		if value := t.Agent.Headers[name]; header.Values(name) == nil {
			one, err := b.given.Header([]string{name + "=" + value.Value})
			if err != nil {
				return text.At("", value.Line, err)
			}
			maps.Copy(header, one)
		}
	}
	t.endpoint = agent.Endpoint{URL: address, Method: cmp.Or(b.Method, t.Agent.Method.Value), Header: header, Timeout: t.timeout}
	return nil
}
