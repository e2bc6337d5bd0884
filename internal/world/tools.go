package world

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"fitproof.example/fitproof/internal/exact"
)

// MaxRequestBytes is the size of the largest call.
const MaxRequestBytes = 1 << 20

// Tool describes a tool to an agent.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	ReadOnly    bool            `json:"read_only,omitempty"`
	Input       json.RawMessage `json:"input_schema"` // a JSON Schema of type object
	Output      json.RawMessage `json:"output_schema,omitempty"`
}

// Call is one use of a tool, whichever way it came.
type Call struct {
	Tool   string
	Args   *exact.Value // always an object; empty when Err is set
	Err    error        // why the arguments could not be read. Such a call must be refused, and belongs in the history
	Via    string       // "http" or "mcp"
	Header http.Header
}

// Toolset is what stands behind the tools. Call sees every call, those to unknown tools too, and may
// be used from many goroutines. Its context ends when the client leaves.
type Toolset interface {
	Tools() []Tool
	Call(ctx context.Context, call Call) Reply
}

// Handler serves GET /tools, POST /tools/NAME and /mcp.
func Handler(tools Toolset) http.Handler {
	overMCP := sync.OnceValue(func() http.Handler { return mcpHandler(tools) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimSuffix(r.URL.Path, "/")
		name, isTool := strings.CutPrefix(path, "/tools/")
		switch {
		case path == "/mcp":
			overMCP().ServeHTTP(w, r)
		case path == "/tools" && r.Method == http.MethodGet:
			OK(map[string]any{"tools": append([]Tool{}, tools.Tools()...)}).Write(w)
		case isTool && r.Method == http.MethodPost:
			call := Call{Tool: name, Via: "http", Header: r.Header}
			body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				call.Args, call.Err = &exact.Value{Kind: exact.Object, Text: "{}"}, errTooLarge
			} else if err != nil {
				Drop().Write(w) // the client left before it had said what it wanted
			} else {
				call.Args, call.Err = arguments(body)
			}
			tools.Call(r.Context(), call).Write(w)
		case isTool:
			Refuse(http.StatusMethodNotAllowed, "call a tool with POST").Write(w)
		default:
			Refuse(http.StatusNotFound, "use GET /tools, POST /tools/NAME or /mcp").Write(w)
		}
	})
}

var errTooLarge = fmt.Errorf("the request is larger than the limit of %d bytes", MaxRequestBytes)

// Unreadable is the reply to a call whose Err is set.
func (c Call) Unreadable() Reply {
	if errors.Is(c.Err, errTooLarge) {
		return Refuse(http.StatusRequestEntityTooLarge, "%v", c.Err)
	}
	return Refuse(http.StatusBadRequest, "%v", c.Err)
}

// arguments takes no body, or null, as no arguments.
func arguments(body []byte) (*exact.Value, error) {
	none := &exact.Value{Kind: exact.Object, Text: "{}"}
	if body = bytes.TrimSpace(body); len(body) == 0 || string(body) == "null" {
		return none, nil
	}
	args, err := exact.Parse("arguments", string(body))
	if err == nil {
		err = args.Want(exact.Object, "the request")
	}
	if err != nil {
		return none, err
	}
	return args, nil
}
