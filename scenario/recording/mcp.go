package recording

import (
	"net/http"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/exact"
)

// mcpPrefix starts the name of a call that is an MCP request other than tools/call: "MCP resources/read".
const mcpPrefix = "MCP "

// mcpRequest recognises MCP at any path. Neither the request id nor _meta becomes part of the call.
func mcpRequest(r *http.Request, path string, message *exact.Value) (request, bool) {
	q := request{mcp: path, id: message.Get("id"), revision: r.Header.Get("Mcp-Protocol-Version")}
	marked := r.Header.Get("Mcp-Session-Id") != "" || q.revision != "" || strings.TrimSuffix(path, "/") == "/mcp"
	if r.Method != http.MethodPost {
		return q, marked
	}
	if message.Get("jsonrpc") == nil {
		return q, false
	}
	method, params := message.Get("method").Str(), message.Get("params")
	family, _, _ := strings.Cut(method, "/")
	switch {
	case method == "tools/call" && params.Get("name").Str() != "":
		args := params.Get("arguments")
		q.tool, q.args = params.Get("name").Str(), namedArguments(string(raw(args)), args)
	case method == "tools/list":
		q.listing = true
	// Another JSON-RPC API may well have a notifications/send or a subscriptions/cancel, and those are behaviour.
	case slices.Contains([]string{"initialize", "notifications/initialized", "notifications/cancelled", "notifications/progress",
		"notifications/roots/list_changed", "server/discover", "logging/setLevel", "subscriptions/listen"}, method):
	case marked && family == "notifications" && q.id == nil:
	case marked && (method == "" || method == "ping"):
	case marked || family == "resources" || family == "prompts":
		q.tool, q.args = mcpPrefix+method, namedArguments(string(raw(params)), params)
		q.args.Items = slices.DeleteFunc(q.args.Items, func(m exact.Value) bool { return m.Key == "_meta" })
	default:
		return q, false
	}
	return q, true
}

// unwrapMCP replaces the body of an HTTP response with the JSON-RPC result or error in it that answers id.
func (c *toolCall) unwrapMCP(id *exact.Value) {
	messages := []string{c.body}
	if c.streamed() {
		messages = eventData(c.events())
	}
	for _, source := range messages {
		message := parsed(source)
		result, failure := message.Get("result"), message.Get("error")
		if result == nil && failure == nil || !message.Get("id").Equal(id) {
			continue
		}
		if c.rpcError = result == nil; c.rpcError {
			result = failure
		}
		if c.body = result.Text; result.Kind == exact.String {
			c.body = string(raw(result))
		}
		c.header, c.cut = nil, false
		return
	}
	if c.status < http.StatusMultipleChoices { // the stream ended without an answer
		c.status, c.header, c.body, c.cut = 0, nil, "", false
	}
}

func eventData(events []string) []string {
	var all []string
	for _, event := range events {
		var data strings.Builder
		for line := range strings.Lines(event) {
			if rest, ok := strings.CutPrefix(line, "data:"); ok {
				data.WriteString(rest)
			}
		}
		all = append(all, data.String())
	}
	return all
}

// typedResultsSince is the revision of MCP from which a client refuses a result that does not state its type.
const typedResultsSince = "2026-07-28"

// wrapMCP gives a recorded reply to the caller of q.
func (c toolCall) wrapMCP(q request) toolCall {
	field := "result"
	switch {
	case c.rpcError:
		field = "error"
	case c.status >= http.StatusMultipleChoices:
		return c // the transport failed, and there was no message
	case q.revision >= typedResultsSince:
		c.body = c.typedResult()
	}
	c.body = `{"jsonrpc":"2.0","id":` + string(raw(orNull(q.id))) + `,"` + field + `":` + c.body + "}"
	c.header = http.Header{"Content-Type": {"application/json"}}
	return c
}

// typedResult completes a result from an older server, since a replay agrees to any revision that the client knows.
func (c toolCall) typedResult() string {
	result := parsed(c.body)
	if result == nil || result.Kind != exact.Object || result.Get("resultType") != nil {
		return c.body
	}
	result.Items = append(result.Items, member("resultType", "complete"))
	if strings.HasPrefix(c.tool, mcpPrefix) { // a list or a resource also says how long it keeps
		for _, m := range []exact.Value{{Kind: exact.Number, Key: "ttlMs", Text: "0"}, member("cacheScope", "private")} {
			if result.Get(m.Key) == nil {
				result.Items = append(result.Items, m)
			}
		}
	}
	return string(raw(result))
}

func orNull(v *exact.Value) *exact.Value {
	if v == nil {
		return &exact.Value{Kind: exact.Null}
	}
	return v
}

// listedTools reads a list of tools as GET /tools, MCP or OpenAI gives it.
func listedTools(list *exact.Value) ([]Tool, bool) {
	if list == nil || list.Kind != exact.Array {
		return nil, false
	}
	var tools []Tool
	for i := range list.Items {
		v := &list.Items[i]
		if function := v.Get("function"); function != nil {
			v = function
		}
		if v.Get("name").Str() == "" {
			return nil, false
		}
		tools = append(tools, Tool{
			Name: v.Get("name").Str(), Description: v.Get("description").Str(),
			ReadOnly: isTrue(v.Get("read_only")) || isTrue(v.Get("annotations").Get("readOnlyHint")),
			Input:    raw(v.First("input_schema", "inputSchema", "parameters")),
			Output:   raw(v.First("output_schema", "outputSchema")),
		})
	}
	return tools, true
}
