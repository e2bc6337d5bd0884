package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"fitproof.example/fitproof/internal/exact"
)

// maxBodyBytes is the size of the largest request or reply.
const maxBodyBytes = 16 << 20

// Members that hold what a named tool was sent besides an object of arguments.
const (
	queryMember = "(query)"
	bodyMember  = "(body)"
)

// request is what an agent sent, in the form that the proxy records and a replay looks up.
type request struct {
	tool     string // "" for MCP's own traffic, which is no behaviour of the agent
	args     *exact.Value
	mcp      string       // the endpoint's path
	id       *exact.Value // JSON-RPC's
	revision string       // of MCP, if the client states one
	listing  bool         // it asks which tools there are
}

// readRequest leaves r's body ready to be read again.
func readRequest(r *http.Request) (request, error) {
	body, err := readBounded(r.Body)
	if err != nil {
		return request{}, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if r.Header.Get("Content-Encoding") == "gzip" {
		if unzipped, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			if body, err = readBounded(unzipped); err != nil {
				return request{}, err
			}
		}
	}
	path := r.URL.EscapedPath()
	if path == "" {
		path = "/"
	}
	value := parsed(body)
	if value != nil && depth(value) > maxInlineDepth-1 {
		value = nil
	}
	if value != nil && value.Kind == exact.Array && slices.ContainsFunc(value.Items, func(m exact.Value) bool { return m.Get("method").Str() == "tools/call" }) {
		return request{}, errBatch
	}
	if q, ok := mcpRequest(r, path, value); ok {
		return q, nil
	}
	name, isTool := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/"), "/tools/")
	if isTool && r.Method == http.MethodPost && name != "" && !strings.Contains(name, "/") && utf8.ValidString(name) {
		args := namedArguments(string(body), value)
		if r.URL.RawQuery != "" {
			args.Items = append(args.Items, fields(queryMember, r.URL.RawQuery))
		}
		return request{tool: name, args: args}, nil
	}
	args := object("")
	if r.URL.RawQuery != "" {
		args.Items = append(args.Items, fields("query", r.URL.RawQuery))
	}
	if len(body) > 0 {
		args.Items = append(args.Items, httpBody(r.Header, string(body), value))
	}
	return request{tool: r.Method + " " + path, args: &args, listing: r.Method == http.MethodGet && strings.TrimSuffix(path, "/") == "/tools"}, nil
}

var (
	errBodyTooLarge = fmt.Errorf("a request or reply is larger than the limit of %d MiB", maxBodyBytes>>20)
	// Kept as one plain request, a batch would hide its writes from a diff.
	errBatch = errors.New("the agent sent MCP calls in a batch, which cannot be recorded or replayed; send one call a request")
)

// spoilsRun tells a request that had to be refused from one whose client left before it had said what it wanted.
func spoilsRun(err error) bool { return errors.Is(err, errBodyTooLarge) || errors.Is(err, errBatch) }

func readBounded(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	return body, err
}

// namedArguments keeps arguments that are not an object, since a model's broken call is behaviour too.
func namedArguments(source string, value *exact.Value) *exact.Value {
	switch {
	case strings.TrimSpace(source) == "" || value != nil && value.Kind == exact.Null:
		return new(object(""))
	case value != nil && value.Kind == exact.Object && depth(value) < maxInlineDepth && value.Get(queryMember) == nil:
		return new(object("", value.Items...))
	case !utf8.ValidString(source):
		source = base64.StdEncoding.EncodeToString([]byte(source))
	}
	return new(object("", member(bodyMember, source)))
}

func httpBody(header http.Header, body string, value *exact.Value) exact.Value {
	kind, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if boundary := params["boundary"]; boundary != "" { // it is random
		body = strings.ReplaceAll(body, "--"+boundary, "--boundary")
	}
	switch {
	case !utf8.ValidString(body):
		return member("base64", base64.StdEncoding.EncodeToString([]byte(body)))
	case value != nil:
		value.Key = "body"
		return *value
	case kind == "application/x-www-form-urlencoded":
		return fields("form", body)
	}
	return member("text", body)
}

// fields reads a query or a form. The values of a repeated name keep their order.
func fields(key, encoded string) exact.Value {
	values, err := url.ParseQuery(encoded)
	if plain, _ := url.QueryUnescape(encoded); err != nil || !utf8.ValidString(plain) {
		return member(key, "?"+encoded)
	}
	all := object(key)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field := member(name, values[name][0])
		if len(values[name]) > 1 {
			field = exact.Value{Kind: exact.Array, Key: name}
			for _, value := range values[name] {
				field.Items = append(field.Items, member("", value))
			}
		}
		all.Items = append(all.Items, field)
	}
	return all
}

// mountPrefix is the part of the agent's address that the server has stripped from r.
func mountPrefix(r *http.Request) string {
	full, err := url.ParseRequestURI(r.RequestURI)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(full.EscapedPath(), r.URL.EscapedPath())
}
