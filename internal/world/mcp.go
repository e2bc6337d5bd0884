package world

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exchange is one HTTP request to /mcp. It lets a tool see the client leave, and break the
// response itself, neither of which the SDK allows.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	fault   atomic.Pointer[Reply]
}

type (
	exchangeKey struct{}
	toolKey     struct{}
)

const anyTool = "any"

func (e *exchange) WriteHeader(status int) {
	if e.fault.Load() == nil {
		e.ResponseWriter.WriteHeader(status)
	}
}

func (e *exchange) Write(b []byte) (int, error) {
	if e.fault.Load() != nil {
		return len(b), nil
	}
	return e.ResponseWriter.Write(b)
}

func (e *exchange) Flush() {
	if e.fault.Load() == nil {
		_ = http.NewResponseController(e.ResponseWriter).Flush()
	}
}

func mcpHandler(tools Toolset) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "fitproof", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	// Every call is routed to one tool, since calls to unknown tools must reach the history too.
	server.AddTool(&mcp.Tool{Name: anyTool, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return callOverMCP(ctx, tools, request.Params.Arguments), nil
		})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
				ctx = context.WithValue(ctx, toolKey{}, call.Params.Name)
				call.Params.Name = anyTool
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && list != nil {
				list.Tools = []*mcp.Tool{}
				for _, t := range tools.Tools() {
					listed := &mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Input}
					if t.ReadOnly {
						listed.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
					}
					list.Tools = append(list.Tools, listed)
				}
			}
			return result, err
		}
	})
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxRequestBytes})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := &exchange{ResponseWriter: w, request: r}
		sdk.ServeHTTP(e, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e)))
		if fault := e.fault.Load(); fault != nil {
			fault.Write(w)
		}
	})
}

func callOverMCP(ctx context.Context, tools Toolset, args []byte) *mcp.CallToolResult {
	e := ctx.Value(exchangeKey{}).(*exchange)
	call := Call{Tool: ctx.Value(toolKey{}).(string), Via: "mcp", Header: e.request.Header}
	call.Args, call.Err = arguments(args)
	reply := tools.Call(e.request.Context(), call)
	if reply.Raw {
		e.fault.Store(&reply)
	}
	result := &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(reply.Body)}},
		IsError: reply.Status >= http.StatusBadRequest,
	}
	if bytes.HasPrefix(reply.Body, []byte("{")) && json.Valid(reply.Body) {
		result.StructuredContent = json.RawMessage(reply.Body)
	}
	return result
}
