package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"fitproof.example/fitproof/internal/agent"
)

// driver is one trial's agent: it starts it if need be, speaks to it and kills it.
type driver struct {
	*test
	run      *run
	toolsURL string
	env      []string

	// Of an agent that fitproof serves:
	port, address, servedURL string
	process                  atomic.Pointer[agent.Process]
	log                      *agent.Log
}

// prepare gives an agent that fitproof starts its state directory and its port.
func (d *driver) prepare() (cleanUp func(), err error) {
	if d.command == nil {
		return func() {}, nil
	}
	leave := func() {}
	if d.endpoint.URL != "" {
		if leave, err = d.takePort(); err != nil {
			return nil, err
		}
	}
	state, err := os.MkdirTemp("", "fitproof-state-")
	if err != nil {
		leave()
		return nil, err
	}
	d.env = append(d.env, stateVariable+"="+state)
	return func() {
		d.kill()
		leave()
		_ = os.RemoveAll(state)
	}, nil
}

// takePort chooses a free port, or waits for other trials to be done with the one that the endpoint names.
func (d *driver) takePort() (leave func(), err error) {
	u, _ := url.Parse(d.endpoint.URL) // it was checked on loading
	d.port = cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	if d.port == anyPort {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		d.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		_ = listener.Close()
		u.Host = net.JoinHostPort(u.Hostname(), d.port)
	}
	d.servedURL, d.address = u.String(), net.JoinHostPort(u.Hostname(), d.port)
	d.env = append(d.env, portVariable+"="+d.port, "PORT="+d.port)
	return d.run.occupy("port " + d.port), nil
}

// kill ends a served agent and all that it started. The next turn starts another.
func (d *driver) kill() {
	if p := d.process.Load(); p != nil {
		p.Close()
		d.process.CompareAndSwap(p, nil)
	}
}

// serve starts the agent and waits until it listens.
func (d *driver) serve(ctx context.Context) error {
	listening := func() bool {
		conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", d.address)
		return err == nil && conn.Close() == nil
	}
	if listening() { // it would answer in the agent's place, and outlive every restart
		return fmt.Errorf("%w: something else already listens at the endpoint; stop it, or use %s as the port", agent.ErrUnreachable, portMark)
	}
	command := make([]string, len(d.command))
	for i, word := range d.command {
		command[i] = strings.ReplaceAll(word, portMark, d.port)
	}
	d.log = agent.NewLog(io.Discard, d.run.secrets)
	p, err := d.start(agent.Spec{Command: command, Dir: d.dir, Env: agent.Environment(d.toolsURL, d.env...), Stdout: d.log, Stderr: d.log})
	if err != nil {
		return fmt.Errorf("%w: %w", agent.ErrUnreachable, err)
	}
	d.process.Store(p)
	limit := cmp.Or(d.Agent.StartTimeout.Milliseconds(), agent.DefaultTimeout)
	deadline := time.After(limit)
	for !listening() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return fmt.Errorf("%w: it did not listen at its endpoint within %d ms\n%s",
				agent.ErrUnreachable, limit.Milliseconds(), strings.Join(d.log.Tail(5), "\n"))
		case <-p.Exited():
			p.Close()
			return fmt.Errorf("%w: before it listened, it %s", agent.ErrUnreachable, agent.Ending(p, d.log))
		}
	}
	return nil
}

func (d *driver) start(spec agent.Spec) (*agent.Process, error) {
	if d.recorded != nil {
		return d.run.network.Serve(spec, d.address)
	}
	return agent.Start(spec)
}

func (d *driver) say(ctx context.Context, messages []agent.Message) (agent.Reply, error) {
	turn, endpoint := agent.Turn{Messages: messages, ToolsURL: d.toolsURL}, d.endpoint
	switch {
	case d.fn != nil:
		return callFunc(ctx, d.fn, turn, d.timeout)
	case d.command == nil:
		endpoint.Pool = d.run.pool
		return endpoint.Say(ctx, turn)
	case endpoint.URL == "":
		return agent.Command{Command: d.command, Dir: d.dir, Env: d.env, Timeout: d.timeout, Secrets: d.run.secrets, Start: d.start}.Say(ctx, turn)
	}
	if d.process.Load() == nil {
		if err := d.serve(ctx); err != nil {
			return agent.Reply{}, err
		}
	}
	p := d.process.Load()
	endpoint.URL = d.servedURL
	reply, err := endpoint.Say(ctx, turn)
	if err != nil && p != nil {
		select {
		case <-p.Exited(): // a crash is the agent's failure, though it looks like an agent out of reach
			p.Close()
			err = errors.New("the agent " + agent.Ending(p, d.log))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return reply, err
}

// callFunc puts a function's reply through JSON, so that it is checked exactly as any other agent's.
func callFunc(ctx context.Context, fn Func, turn agent.Turn, limit time.Duration) (agent.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, agent.TimedOut(limit))
	defer cancel()
	request := Request{ToolsURL: turn.ToolsURL}
	for _, m := range turn.Messages {
		request.Messages = append(request.Messages, Message(m))
	}
	began, done := time.Now(), make(chan error, 1)
	var answer Reply
	go func() {
		err := errors.New("the function ended without returning")
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the function panicked: %v", p)
			}
			done <- err
		}()
		answer, err = fn(ctx, request)
	}()
	select {
	case <-ctx.Done():
		return agent.Reply{Latency: time.Since(began)}, context.Cause(ctx)
	case err := <-done:
		latency := time.Since(began)
		raw, encoding := json.Marshal(answer)
		reply, parsing := agent.ParseReply(string(raw))
		reply.Latency = latency
		return reply, cmp.Or(err, encoding, parsing)
	}
}
