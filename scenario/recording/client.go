package recording

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
)

const (
	clientTimeout = 30 * time.Second
	maxToolPages  = 100
)

// client makes fitproof's own requests to the real tools. It speaks MCP itself, since the SDK
// would round long numbers in results, and may send a request again.
type client struct {
	upstream *upstream
	sessions map[string]http.Header // for each MCP endpoint, the headers that name the session
	lastID   int
}

// send makes one request, and follows no redirect, which might lead to a write or to another host.
func (c *client) send(ctx context.Context, method, target string, header http.Header, body string) (toolCall, error) {
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	if !rooted(target) {
		return toolCall{}, fmt.Errorf("%q is not a path", target)
	}
	r, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return toolCall{}, agent.RootCause(err)
	}
	if body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(r.Header, header)
	c.upstream.aim(r)
	response, err := c.upstream.transport.RoundTrip(r)
	if err != nil {
		return toolCall{}, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := readBounded(response.Body)
	if err != nil {
		return toolCall{}, fmt.Errorf("the reply broke off: %w", agent.RootCause(err))
	}
	return toolCall{status: response.StatusCode, header: response.Header, body: string(reply)}, nil
}

// mcp makes one request of an MCP endpoint, in a session that it opens the first time.
func (c *client) mcp(ctx context.Context, path, method, params string) (toolCall, error) {
	if c.sessions[path] == nil {
		session := http.Header{"Accept": {"application/json, text/event-stream"}}
		opened, err := c.rpc(ctx, path, session, "initialize",
			`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"fitproof","version":"1"}}`)
		if err != nil {
			return toolCall{}, err
		}
		version := parsed(opened.body).Get("protocolVersion").Str()
		if version == "" {
			return toolCall{}, fmt.Errorf("the upstream opened no MCP session at %s (HTTP %d)", path, opened.status)
		}
		session.Set("Mcp-Protocol-Version", version)
		if c.sessions == nil {
			c.sessions = map[string]http.Header{}
		}
		c.sessions[path] = session
		if _, err := c.send(ctx, http.MethodPost, path, session, `{"jsonrpc":"2.0","method":"notifications/initialized"}`); err != nil {
			return toolCall{}, err
		}
	}
	return c.rpc(ctx, path, c.sessions[path], method, params)
}

func (c *client) rpc(ctx context.Context, path string, session http.Header, method, params string) (toolCall, error) {
	c.lastID++
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%s,"params":%s}`, c.lastID, raw(new(member("", method))), params)
	reply, err := c.send(ctx, http.MethodPost, path, session, message)
	if id := reply.header.Get("Mcp-Session-Id"); id != "" {
		session.Set("Mcp-Session-Id", id)
	}
	reply.mcp = path
	reply.unwrapMCP(parsed(message).Get("id"))
	return reply, err
}

// close ends the sessions that this client opened.
func (c *client) close(ctx context.Context) {
	for path, session := range c.sessions {
		if session.Get("Mcp-Session-Id") != "" {
			_, _ = c.send(ctx, http.MethodDelete, path, session, "") // the server will time it out
		}
	}
}

// errNoList is the answer for a plain HTTP API, which has no way to describe its tools.
var errNoList = errors.New("the run used no named tools")

// tools lists the upstream's tools in the way that the recorded run reached them.
func (c *client) tools(ctx context.Context, r *Recording) ([]Tool, error) {
	var paths []string
	named := len(r.Tools) > 0
	for _, call := range r.calls() {
		if named = named || call.named(); call.mcp != "" && !slices.Contains(paths, call.mcp) {
			paths = append(paths, call.mcp)
		}
	}
	if !named {
		return nil, errNoList
	}
	if paths == nil && c.onlyMCP() {
		paths = []string{"/mcp"}
	}
	if paths == nil {
		reply, err := c.send(ctx, http.MethodGet, "/tools", nil, "")
		if tools, ok := listedTools(parsed(reply.body).Get("tools")); ok {
			return tools, nil
		}
		return nil, cmp.Or(err, fmt.Errorf("GET /tools gave HTTP %d and no list", reply.status))
	}
	var all []Tool
	for _, path := range paths {
		params := "{}"
		for range maxToolPages {
			reply, err := c.mcp(ctx, path, "tools/list", params)
			page := parsed(reply.body)
			tools, ok := listedTools(page.Get("tools"))
			if !ok {
				return nil, cmp.Or(err, errors.New("tools/list gave no list"))
			}
			if all = mergeTools(all, tools); page.Get("nextCursor").Str() == "" {
				break
			}
			params = `{"cursor":` + string(raw(page.Get("nextCursor"))) + "}"
		}
	}
	return all, nil
}

func (c *client) onlyMCP() bool { return strings.HasSuffix(c.upstream.base.Path, "/mcp") }

func (c *client) state(ctx context.Context, path string) (json.RawMessage, error) {
	reply, err := c.send(ctx, http.MethodGet, "/"+strings.TrimPrefix(path, "/"), nil, "")
	if state := parsed(reply.body); state != nil && reply.status == http.StatusOK {
		return raw(state), nil
	}
	return nil, fmt.Errorf("the state could not be read: %w", cmp.Or(err, fmt.Errorf("GET %s gave HTTP %d and no state in JSON", path, reply.status)))
}

// repeat makes a recorded call again. The caller must know that it is a read.
func (c *client) repeat(ctx context.Context, call *toolCall) (toolCall, error) {
	args := call.arguments()
	method, path, _ := strings.Cut(call.tool, " ")
	plainHTTP := !call.named()
	switch {
	case strings.Contains(call.tool+string(call.args), agent.Masked):
		return toolCall{}, errors.New("a secret in it was masked")
	case args.Get(bodyMember) != nil, plainHTTP && call.mcp == "" && args.Get("base64") != nil:
		return toolCall{}, errors.New("its body is not JSON or text")
	case call.mcp != "" && strings.HasPrefix(call.tool, mcpPrefix):
		return c.mcp(ctx, call.mcp, path, string(raw(args)))
	case call.mcp != "" || !plainHTTP && c.onlyMCP():
		return c.mcp(ctx, cmp.Or(call.mcp, "/mcp"), "tools/call", fmt.Sprintf(`{"name":%s,"arguments":%s}`, raw(new(member("", call.tool))), raw(args)))
	}
	header := http.Header{}
	for name, values := range call.sent {
		if !strings.Contains(strings.Join(values, ""), agent.Masked) && name != "Content-Encoding" {
			header[name] = values
		}
	}
	if !plainHTTP {
		query := encoded(args.Get(queryMember))
		args.Items = slices.DeleteFunc(args.Items, func(m exact.Value) bool { return m.Key == queryMember })
		return c.send(ctx, http.MethodPost, "/tools/"+url.PathEscape(call.tool)+query, header, string(raw(args)))
	}
	body := cmp.Or(string(raw(args.Get("body"))), args.Get("text").Str(), strings.TrimPrefix(encoded(args.Get("form")), "?"))
	return c.send(ctx, method, path+encoded(args.Get("query")), header, body)
}

// encoded is the reverse of fields, with the question mark.
func encoded(v *exact.Value) string {
	if v == nil || v.Kind == exact.String {
		return v.Str()
	}
	values := url.Values{}
	for _, field := range v.Items {
		if field.Kind != exact.Array {
			values.Add(field.Key, field.Text)
		}
		for _, item := range field.Items {
			values.Add(field.Key, item.Text)
		}
	}
	return "?" + values.Encode()
}
