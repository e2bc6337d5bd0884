package recording

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/world"
)

// Proxy passes an agent's calls to real tools, and each reply back as it arrives, and keeps them all.
type Proxy struct {
	tape
	upstream *upstream
	finished context.Context
	finish   context.CancelFunc
	active   sync.WaitGroup
	together []*exchange // the latest calls that were sent while all of them were unanswered
	tools    []Tool
}

// NewProxy returns a proxy for one run.
func NewProxy(to Upstream) (*Proxy, error) {
	u, err := to.open()
	if err != nil {
		return nil, err
	}
	p := &Proxy{upstream: u}
	p.finished, p.finish = context.WithCancel(context.Background())
	return p, nil
}

// exchange is a request on its way through. It is the reply's body too, so that it sees each piece first.
type exchange struct {
	request
	call     *toolCall
	answered atomic.Bool
	status   int
	length   int64 // as the reply announced it; -1 if it did not
	header   http.Header
	source   io.ReadCloser
	body     strings.Builder
	err      error // how the reply ended
}

func (e *exchange) Read(b []byte) (int, error) {
	n, err := e.source.Read(b)
	e.answered.Store(true)
	if e.tool != "" || e.listing {
		if e.body.Write(b[:n]); e.body.Len() > maxBodyBytes {
			n, err = 0, errBodyTooLarge
		}
	}
	e.err = err
	return n, err
}

func (e *exchange) Close() error { return e.source.Close() }

// ServeHTTP forwards a request once. It follows no redirect.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q, err := readRequest(r)
	var e *exchange
	if err == nil {
		e, err = p.begin(q, r.Header)
	} else if spoilsRun(err) {
		p.fail(err)
	}
	if err != nil {
		world.Refuse(http.StatusBadRequest, "fitproof: %v", err).Write(w)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.finished, cancel)()
	defer p.end(ctx, e, time.Now())
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	r.Header.Del("Upgrade") // what passed over a WebSocket could not be recorded
	(&httputil.ReverseProxy{
		Transport: p.upstream.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL.RawQuery = pr.In.URL.RawQuery
			p.upstream.aim(pr.Out)
		},
		ModifyResponse: func(response *http.Response) error {
			e.status, e.header = response.StatusCode, worthKeeping(response.Header, r.Method == http.MethodHead)
			if path, ok := p.upstream.inside(response); ok { // or the agent would follow it past the proxy
				e.header.Set("Location", path)
				response.Header.Set("Location", mountPrefix(r)+path)
			}
			if e.length = response.ContentLength; r.Method == http.MethodHead {
				e.length = 0
			}
			e.answered.Store(e.length == 0)
			e.source, response.Body = response.Body, e
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			e.answered.Store(true)
			if !connected.Load() && ctx.Err() == nil {
				p.fail(unreachable(err))
			}
			world.Drop().Write(w)
		},
	}).ServeHTTP(w, r.WithContext(traced))
}

func unreachable(err error) error {
	return fmt.Errorf("the upstream %w: %w", agent.ErrUnreachable, agent.RootCause(err))
}

// begin gives a call its place in the order as it arrives.
func (p *Proxy) begin(q request, sent http.Header) (*exchange, error) {
	e := &exchange{request: q}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished.Err() != nil {
		return nil, errors.New("the recording has ended")
	}
	if q.tool != "" {
		sent = sent.Clone()
		e.call = &toolCall{tool: q.tool, mcp: q.mcp}
		if q.mcp != "" || e.call.named() || sent.Get("Content-Type") == "application/json" {
			sent.Del("Content-Type")
		}
		e.call.sent = worthKeeping(sent, false)
		if len(q.args.Items) > 0 {
			e.call.args = raw(q.args)
		}
		if slices.ContainsFunc(p.together, func(earlier *exchange) bool { return earlier.answered.Load() }) {
			p.together = nil
		}
		e.call.parallel, p.together = len(p.together) > 0, append(p.together, e)
		if err := p.add(e.call); err != nil {
			return nil, err
		}
	}
	p.active.Add(1)
	return e, nil
}

func (p *Proxy) end(ctx context.Context, e *exchange, began time.Time) {
	defer p.active.Done()
	e.answered.Store(true)
	if errors.Is(e.err, errBodyTooLarge) {
		p.fail(e.err)
		return
	}
	reply := toolCall{status: e.status, header: e.header, body: e.body.String()}
	isJSON := json.Valid([]byte(reply.body))
	// A client may leave when it has seen enough, and then what it saw is the whole reply.
	sawEnough := ctx.Err() != nil && (isJSON || reply.streamed())
	reply.cut = e.status != 0 && !errors.Is(e.err, io.EOF) && e.length != int64(len(reply.body)) && !sawEnough
	if isJSON && len(reply.header) == 1 && reply.header.Get("Content-Type") == "application/json" {
		reply.header = nil // a replay says so by itself
	}
	if e.mcp != "" {
		reply.unwrapMCP(e.id)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.listing {
		if tools, ok := listedTools(parsed(reply.body).Get("tools")); ok {
			p.tools = mergeTools(p.tools, tools)
			if e.call != nil {
				e.call.tool = "" // it was no call after all
			}
			return
		}
	}
	if c := e.call; c != nil && p.spend(len(reply.body)) == nil {
		c.status, c.header, c.body, c.rpcError, c.cut = reply.status, reply.header, reply.body, reply.rpcError, reply.cut
		c.millis = millis(time.Since(began))
	}
}

func mergeTools(tools, more []Tool) []Tool {
	known := map[string]bool{}
	for _, t := range more {
		known[t.Name] = true
	}
	return append(slices.DeleteFunc(tools, func(t Tool) bool { return known[t.Name] }), more...)
}

// Finish ends the run and returns it, dated day. If the agent used named tools and never listed them,
// the upstream is asked for their schemas. statePath, if given, is fetched as the state after the run.
// An error means that the run is not whole, and must not be kept.
func (p *Proxy) Finish(ctx context.Context, day time.Time, statePath string) (*Recording, error) {
	p.mu.Lock()
	p.finish()
	p.mu.Unlock()
	p.active.Wait()
	turns, err := p.played()
	if err != nil {
		return nil, err
	}
	for i := range turns {
		turns[i].Calls = slices.DeleteFunc(turns[i].Calls, func(c toolCall) bool { return c.tool == "" })
	}
	r := &Recording{Recorded: day.Format(time.DateOnly), Versions: map[string]string{}, Tools: p.tools, Turns: turns, secrets: p.upstream.secrets()}
	live := &client{upstream: p.upstream}
	defer live.close(ctx)
	if r.Tools == nil {
		r.Tools, _ = live.tools(ctx, r) // many APIs have no list
	}
	if len(r.Tools) > 0 {
		r.Versions["tools"] = toolsVersion(r.Tools)
	}
	if statePath != "" {
		if r.State, err = live.state(ctx, statePath); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// toolsVersion stands in for a version that the user does not give.
func toolsVersion(tools []Tool) string {
	var all []string
	for _, t := range tools {
		all = append(all, t.Name+"\x00"+t.Description+"\x00"+t.schemas().Canonical())
	}
	slices.Sort(all)
	return digest(strings.Join(all, "\n"))
}
