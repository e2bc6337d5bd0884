package world

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Reply is a tool's answer, or the way in which it is lost.
type Reply struct {
	Status int    // 0 closes the connection with no answer
	Body   []byte // sent byte for byte
	// Raw marks a fault of the transport. Over MCP it then replaces the whole HTTP response;
	// otherwise Body is the tool's result, and a Status of 400 or more makes that an error.
	Raw bool
}

// OK answers with v as JSON.
func OK(v any) Reply {
	body, err := json.Marshal(v)
	if err != nil {
		return Refuse(http.StatusInternalServerError, "%v", err)
	}
	return Reply{Status: http.StatusOK, Body: body}
}

// Refuse answers {"error": "…"}.
func Refuse(status int, format string, args ...any) Reply {
	body, _ := json.Marshal(map[string]string{"error": fmt.Sprintf(format, args...)})
	return Reply{Status: status, Body: body}
}

// Drop closes the connection with no answer.
func Drop() Reply { return Reply{Raw: true} }

// GatewayTimeout is the 504 of a proxy that gave up on the tool.
func GatewayTimeout() Reply {
	reply := Refuse(http.StatusGatewayTimeout, "gateway timeout")
	reply.Raw = true
	return reply
}

// Write sends the reply. For a dropped one it does not return, and ends the handler.
func (r Reply) Write(w http.ResponseWriter) {
	if r.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // the client has left
}
