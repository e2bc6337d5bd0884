package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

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
)

// test is a scenario with its agent and tools settled.
type test struct {
	*spec.Scenario
	fn       Func
	endpoint agent.Endpoint // its URL may still hold portMark
	command  []string       // runs once a turn or, if there is an endpoint, serves it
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
	secrets    []string
	recordings map[string]*recorded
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
		b.recordings[path] = &recorded{player, toolsIn(r)}
	}
	t.recorded = b.recordings[path]
	return nil
}

func toolsIn(r *recording.Recording) []string {
	names := map[string]bool{}
	for _, tool := range r.Tools {
		names[tool.Name] = true
	}
	for _, turn := range r.Turns {
		for _, call := range turn.Calls {
			names[call.Tool] = true
		}
	}
	return slices.Collect(maps.Keys(names))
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
	address, err := b.expand(written, t.command != nil)
	trial := strings.ReplaceAll(address, portMark, "1")
	if err == nil {
		err = agent.CheckURL(trial)
	}
	if err != nil {
		return text.At(flag, line, err)
	}
	if u, _ := url.Parse(trial); u.User != nil || u.RawQuery != "" {
		password, _ := u.User.Password()
		b.hide(password)
		for name, values := range u.Query() {
			if agent.SecretName(name) {
				b.hide(values...)
			}
		}
	}
	t.endpoint = agent.Endpoint{URL: address, Method: cmp.Or(b.Method, t.Agent.Method.Value), Header: http.Header{}, Timeout: t.timeout}
	return b.bindHeaders(t)
}

func (b *binder) bindHeaders(t *test) error {
	headers := spec.Headers{}
	maps.Copy(headers, t.Agent.Headers)
	for _, pair := range b.Headers {
		at := strings.IndexAny(pair, "=:")
		if at < 0 {
			return &text.Error{File: "--header", Cause: "a header has no value", Next: "write name=value"}
		}
		headers[text.ID(pair[:at])] = yamlfile.Text{Value: pair[at+1:]}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value, err := b.expand(headers[name].Value, false)
		if err == nil && !httpguts.ValidHeaderFieldName(name) {
			err = &text.Error{Cause: "a header's name is not valid", Next: "use letters, digits and hyphens"}
		} else if err == nil && !httpguts.ValidHeaderFieldValue(value) {
			err = &text.Error{Cause: fmt.Sprintf("the header %s holds a control character", name), Next: "remove it"}
		}
		if line := headers[name].Line; err != nil && line > 0 {
			return text.At("", line, err)
		} else if err != nil {
			return text.At("--header", 0, err)
		}
		if words := strings.Fields(value); len(words) > 0 && (agent.SecretName(name) || name == "cookie") {
			b.hide(value, words[len(words)-1]) // the token without "Bearer" too
		}
		t.endpoint.Header.Set(name, value)
	}
	return nil
}

// expand replaces each ${VAR}. The port of an agent that fitproof serves is left for each trial to choose.
func (b *binder) expand(s string, served bool) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "${")
		out.WriteString(before)
		if !found {
			return strings.TrimSpace(out.String()), nil
		}
		name, after, closed := strings.Cut(rest, "}")
		value, set := os.LookupEnv(name)
		switch {
		case !closed:
			return "", &text.Error{Cause: `"${" is never closed`, Next: "write ${NAME}"}
		case served && name == portVariable:
			value = portMark
		case !set:
			return "", &text.Error{Cause: fmt.Sprintf("the variable %s is not set", text.Clip(name, 60)), Next: "export it"}
		default:
			b.hide(strings.TrimSpace(value))
		}
		out.WriteString(value)
		s = after
	}
}

func (b *binder) hide(values ...string) {
	for _, value := range values {
		if !slices.Contains(b.secrets, value) {
			b.secrets = append(b.secrets, value)
		}
	}
}
