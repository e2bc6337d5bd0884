package world

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"fitproof.example/fitproof/internal/exact"
)

// sighting is a call as seen from in front of any handler.
type sighting struct {
	tool string
	args *exact.Value
	id   *exact.Value // the JSON-RPC id of a call over MCP
}

// identify names the calls in a request, and returns its body, which can still be read from r.
// Listing tools and setting up MCP are no calls. A request to any other HTTP API is named "METHOD /path".
func identify(r *http.Request) (calls []sighting, body []byte, err error) {
	if body, err = io.ReadAll(io.LimitReader(r.Body, MaxRequestBytes+1)); err != nil {
		return nil, nil, err
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	args, _ := arguments(body)
	path := strings.TrimSuffix(r.URL.Path, "/")
	if name, ok := strings.CutPrefix(path, "/tools/"); ok && r.Method == http.MethodPost {
		return []sighting{{tool: name, args: args}}, body, nil
	}
	if calls, ok := callsOverMCP(body); ok || strings.HasSuffix(path, "/mcp") || path == "/tools" && r.Method == http.MethodGet {
		return calls, body, nil
	}
	if len(args.Items) == 0 {
		query := map[string]string{}
		for key, values := range r.URL.Query() {
			query[key] = values[0]
		}
		encoded, _ := json.Marshal(query)
		args, _ = arguments(encoded)
	}
	return []sighting{{tool: r.Method + " " + r.URL.Path, args: args}}, body, nil
}

// callsOverMCP reads one JSON-RPC message or a batch, and reports whether the body is either.
func callsOverMCP(body []byte) (calls []sighting, isRPC bool) {
	v, err := exact.Parse("", string(body))
	if err != nil {
		return nil, false
	}
	messages := []exact.Value{*v}
	if v.Kind == exact.Array {
		messages = v.Items
	}
	for i := range messages {
		m := &messages[i]
		isRPC = isRPC || m.Get("jsonrpc") != nil
		if m.Get("method").Str() == "tools/call" {
			args := m.Get("params").Get("arguments")
			if args == nil || args.Kind != exact.Object {
				args, _ = arguments(nil)
			}
			calls = append(calls, sighting{m.Get("params").Get("name").Str(), args, m.Get("id")})
		}
	}
	return calls, isRPC
}

// dress puts a tool's reply in the form that its caller expects.
func (s sighting) dress(reply Reply) Reply {
	if s.id == nil {
		return reply
	}
	result := map[string]any{
		"resultType": "complete",
		"content":    []any{map[string]string{"type": "text", "text": string(reply.Body)}},
		"isError":    reply.Status >= http.StatusBadRequest,
	}
	if bytes.HasPrefix(reply.Body, []byte("{")) && json.Valid(reply.Body) {
		result["structuredContent"] = json.RawMessage(reply.Body)
	}
	return OK(map[string]any{"jsonrpc": "2.0", "id": s.id, "result": result})
}
