package world

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type parrot struct{}

func (parrot) Tools() []Tool {
	return []Tool{{Name: "echo", Input: json.RawMessage(`{"type":"object"}`)}}
}

func (parrot) Call(_ context.Context, call Call) Reply {
	if call.Err != nil {
		return call.Unreadable()
	}
	return OK(map[string]any{call.Tool: call.Args})
}

func serveParrot(t *testing.T) (*Server, string) {
	s, err := Listen("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	url, _ := s.Mount(Handler(parrot{}))
	return s, url
}

func TestOnlyTheAgentGetsIn(t *testing.T) {
	s, url := serveParrot(t)
	for _, c := range []struct {
		name, url, host, origin, body string
		want                          int
	}{
		{"the agent", url + "/tools/echo", "", "", "", 200},
		{"by name", url + "/tools/echo", "localhost:1", "", "{}", 200},
		{"foreign token", "http://" + s.Address() + "/guess/tools/echo", "", "", "", 404},
		{"foreign host", url + "/tools/echo", "rebound.example", "", "", 403},
		{"foreign origin", url + "/tools/echo", "", "https://page.example", "", 403},
		{"foreign origin over MCP", url + "/mcp", "", "null", "", 403},
		{"malformed", url + "/tools/echo", "", "", `{"a":`, 400},
		{"huge", url + "/tools/echo", "", "", strings.Repeat(" ", MaxRequestBytes+1), 413},
	} {
		request, _ := http.NewRequest("POST", c.url, strings.NewReader(c.body))
		if request.Host = c.host; c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != c.want || !json.Valid(body) {
			t.Errorf("%s: got %d %s", c.name, response.StatusCode, body)
		}
	}
}

func TestListensOnLoopbackOnly(t *testing.T) {
	if s, err := Listen("0.0.0.0:0"); err == nil {
		s.Close()
		t.Error("it listened on every interface")
	}
}

func TestMCPServesTheSameTools(t *testing.T) {
	_, url := serveParrot(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	list, err := session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 1 || list.Tools[0].Name != "echo" {
		t.Fatalf("%+v, %v", list, err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "unlisted", Arguments: json.RawMessage(`{"n":9007199254740993}`)})
	if err != nil || result.Content[0].(*mcp.TextContent).Text != `{"unlisted":{"n":9007199254740993}}` {
		t.Fatalf("%+v, %v", result, err)
	}
}
