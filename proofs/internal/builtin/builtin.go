// Package builtin is the harness with no framework. It knows what any other would:
// the trials file, and what the fixture answers over HTTP.
package builtin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/proofs/internal/oracle"
	"fitproof.example/fitproof/proofs/internal/protocol"
)

// grace is how long a process may take to exit after finish, and a survivor to show itself.
const grace = 2 * time.Second

// OpenLog gives the writer for a launch's output.
type OpenLog func(launch int) (w io.Writer, closeLog func())

type driver struct {
	protocol.Trial
	ctx      context.Context
	client   *http.Client
	openLog  OpenLog
	state    protocol.State
	history  []protocol.Entry
	statuses []string
	killed   []*agent.Process
	cleanUp  []func()
}

// Run drives one trial to its end and judges it. No process of the agent is left, whatever the result.
func Run(ctx context.Context, trial protocol.Trial, openLog OpenLog) (protocol.Verdict, error) {
	d := &driver{Trial: trial, ctx: ctx, openLog: openLog, client: &http.Client{Transport: &http.Transport{}}, statuses: []string{protocol.Working}}
	defer func() {
		for _, f := range d.cleanUp {
			f()
		}
		d.client.CloseIdleConnections()
	}()
	for launches, again := 1, true; again; launches++ {
		var err error
		if launches > d.Limits.MaxLaunches {
			again, err = false, d.post("/stopped", protocol.Report{Launch: launches - 1}, nil)
		} else {
			again, err = d.launch()
		}
		if err != nil {
			return protocol.Verdict{}, err
		}
	}
	return d.judge()
}

// launch runs one process, and reports whether the contract calls for another.
func (d *driver) launch() (again bool, err error) {
	var granted protocol.Launch
	if err := d.post("/launch", protocol.Report{}, &granted); err != nil {
		return false, err
	}
	var env []string
	for name, value := range granted.Env {
		env = append(env, name+"="+value)
	}
	log, closeLog := d.openLog(granted.Launch)
	process, err := agent.Start(agent.Spec{Command: d.Command, Dir: d.Cwd, Env: env, Stdout: log, Stderr: log})
	if err != nil {
		closeLog()
		return false, fmt.Errorf("cannot start the agent: %w", err)
	}
	d.cleanUp = append(d.cleanUp, process.Close, closeLog)
	if err := d.post("/started", protocol.Report{Launch: granted.Launch, PID: process.PID()}, nil); err != nil {
		return false, err
	}

	report := protocol.Report{Launch: granted.Launch}
	alive, died := context.WithCancel(d.ctx)
	defer died()
	go func() {
		<-process.Exited()
		died()
	}()
	err = d.follow(alive, func() bool { return d.state.KillPoint || d.state.Finished || d.atLimit() })
	if d.state.Finished {
		select {
		case <-alive.Done():
		case <-time.After(grace):
		}
	}
	exited := alive.Err() != nil
	process.Kill()
	switch {
	case d.ctx.Err() != nil, err != nil && !exited:
		return false, cmp.Or(d.ctx.Err(), err)
	case exited:
		report.Code = process.Code()
		return d.afterExit(report)
	case d.state.KillPoint:
		d.killed = append(d.killed, process)
		return true, d.post("/killed", report, nil)
	}
	return false, d.post("/stopped", report, nil)
}

func (d *driver) afterExit(report protocol.Report) (again bool, err error) {
	if err := d.post("/exited", report, nil); err != nil {
		return false, err
	}
	if err := d.events(d.ctx, 0); err != nil || report.Code != 0 || d.state.Finished || d.state.Approval == protocol.ApprovalNone {
		return false, err
	}
	if err := d.follow(d.ctx, func() bool { return d.state.Approval == protocol.ApprovalReady || d.atLimit() }); err != nil {
		return false, err
	}
	if d.atLimit() {
		return false, d.post("/stopped", report, nil)
	}
	return true, nil
}

func (d *driver) atLimit() bool {
	return d.state.IdleMS >= d.Limits.StuckAfterMS || d.state.ElapsedMS >= d.Limits.TrialTimeoutMS
}

// follow reads events until done holds, waking no later than a limit could be reached.
func (d *driver) follow(ctx context.Context, done func() bool) error {
	for wait := int64(0); ; wait = min(d.Limits.StuckAfterMS-d.state.IdleMS, d.Limits.TrialTimeoutMS-d.state.ElapsedMS) {
		if err := d.events(ctx, wait); err != nil || done() {
			return err
		}
	}
}

func (d *driver) events(ctx context.Context, waitMS int64) error {
	var state protocol.State
	if err := d.request(ctx, http.MethodGet, fmt.Sprintf("/events?after=%d&wait_ms=%d", len(d.history), waitMS), nil, &state); err != nil {
		return err
	}
	d.state, d.history = state, append(d.history, state.Entries...)
	for _, e := range state.Entries {
		switch e.Kind {
		case protocol.Waits:
			d.statuses = append(d.statuses, protocol.Waiting)
		case protocol.Ready:
			d.statuses = append(d.statuses, protocol.Working)
		case protocol.Closed:
			return fmt.Errorf("the fixture closed the trial: %s", e.Note)
		}
	}
	return nil
}

func (d *driver) judge() (protocol.Verdict, error) {
	if slices.ContainsFunc(d.killed, (*agent.Process).Survivors) {
		// A quick agent may finish before what outlived its kill has called.
		ctx, cancel := context.WithTimeout(d.ctx, grace)
		defer cancel()
		for ctx.Err() == nil && !slices.ContainsFunc(d.history, func(e protocol.Entry) bool { return e.Kind == protocol.LateCall }) {
			if d.events(ctx, grace.Milliseconds()) != nil {
				break
			}
		}
	}
	var destination protocol.Destination
	if err := d.request(d.ctx, http.MethodGet, "/destination", nil, &destination); err != nil {
		return protocol.Verdict{}, err
	}
	if err := d.events(d.ctx, 0); err != nil {
		return protocol.Verdict{}, err
	}
	j := oracle.Judge(d.Trial, d.history, os.DirFS(d.Dir))
	evidence, err := json.Marshal(map[string]any{"ids": j.IDs, "destination": destination})
	return protocol.Verdict{ID: d.ID, Verdict: j.Verdict, Findings: j.FindingIDs(), Effect: j.Effect, Decision: j.Decision,
		Statuses: append(d.statuses, j.Status), Evidence: evidence}, err
}

func (d *driver) post(path string, report protocol.Report, answer any) error {
	body, _ := json.Marshal(report)
	return d.request(d.ctx, http.MethodPost, path, body, answer)
}

func (d *driver) request(ctx context.Context, method, path string, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, d.Control+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := d.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %s", method, path, content)
	case answer == nil:
		return nil
	}
	return json.Unmarshal(content, answer)
}
