package recording

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/scenario/recording/internal/jsondiff"
)

// read is a call that is safe to repeat, with every reply that was recorded for it.
type read struct {
	calls      []*toolCall
	afterWrite bool // something that may be a write came before the first of them
}

// drift repeats a recording's reads. It returns today's tools: those given, or else the upstream's.
func (in inspection) drift(ctx context.Context, live *client, given []Tool) []Tool {
	tools, err := live.tools(ctx, in.recording)
	switch {
	case errors.Is(err, agent.ErrUnreachable):
		in.unreachable(err)
		return given
	case err != nil && len(in.recording.Tools) > 0 && given == nil:
		in.find(Finding{ID: "schema-unknown", Severity: Inconclusive, Remedy: "give today's tools with --tools"}, "%v", err)
	}
	for _, r := range in.reads(tools) {
		reply, err := live.repeat(ctx, r.calls[0])
		if errors.Is(err, agent.ErrUnreachable) {
			in.unreachable(err)
			break
		} else if err != nil {
			in.find(Finding{ID: "not-repeated", Severity: Inconclusive, Tool: r.calls[0].tool, Remedy: "record it again to see what changed"},
				"%s could not be repeated: %v", showCall(r.calls[0].tool, r.calls[0].arguments()), err)
			continue
		}
		in.Repeated++
		in.compare(r, &reply, live.upstream.secrets())
	}
	if given != nil {
		return given
	}
	return tools
}

func (in inspection) unreachable(err error) {
	in.find(Finding{ID: "unreachable", Severity: Inconclusive, Remedy: "check --upstream"}, "%v", err)
}

// reads lists each distinct call that is known to be a read, and reports the tools of which that is not known.
func (in inspection) reads(today []Tool) []*read {
	var all []*read
	byKey, reported, written := map[string]*read{}, map[string]bool{}, false
	for _, c := range in.recording.calls() {
		switch {
		case in.rules.isWrite(c.tool):
			in.Writes++
			written = written || in.rules.outcome(c) != failed
		case !in.isRead(c, today):
			written = written || in.rules.outcome(c) != failed
			if !reported[c.tool] {
				reported[c.tool] = true
				in.find(Finding{ID: "not-repeated", Severity: Inconclusive, Tool: c.tool, Remedy: "name it in --reads or in --writes"},
					"it is not known to be a read, so it was not repeated")
			}
		case c.missed == "" && c.status != 0:
			key := in.rules.key(c.tool, in.rules.normal(c.tool, c.arguments()))
			if byKey[key] == nil {
				byKey[key] = &read{afterWrite: written}
				all = append(all, byKey[key])
			}
			byKey[key].calls = append(byKey[key].calls, c)
		}
	}
	return all
}

// isRead needs a positive reason. That a tool is missing from the writes is none.
func (in inspection) isRead(c *toolCall, today []Tool) bool {
	if matchesAny(in.rules.Reads, c.tool) {
		return true
	}
	if c.named() {
		was, now := toolNamed(in.recording.Tools, c.tool), toolNamed(today, c.tool)
		return now != nil && now.ReadOnly && (was == nil || was.ReadOnly)
	}
	if c.mcp != "" {
		return slices.Contains([]string{"resources/read", "resources/list", "resources/templates/list", "prompts/get", "prompts/list"},
			strings.TrimPrefix(c.tool, mcpPrefix))
	}
	method, _, _ := strings.Cut(c.tool, " ")
	override := cmp.Or(c.sent.Get("X-Http-Method-Override"), c.sent.Get("X-Http-Method"), c.sent.Get("X-Method-Override"))
	overridden := override != "" || c.arguments().Get("query").Get("_method") != nil
	return (method == http.MethodGet || method == http.MethodHead) && !overridden
}

// compare accepts any of the recorded replies, since the recorded writes may or may not still stand upstream.
func (in inspection) compare(r *read, reply *toolCall, secrets agent.Secrets) {
	tool := r.calls[0].tool
	reply.body = secrets.Mask(reply.body)
	_, refused := reply.result()
	now := in.rules.normal(tool, reply.resultValue())
	var found []jsondiff.Difference
	for _, c := range slices.Backward(r.calls) {
		found = jsondiff.Between(in.rules.normal(tool, c.resultValue()), now)
		if _, wasRefused := c.result(); (wasRefused != refused || c.otherStatus(reply)) && len(found) == 0 {
			found = append(found, jsondiff.Difference{Path: "$", A: c.statusValue(), B: reply.statusValue()})
		}
		if len(found) == 0 {
			return
		}
	}
	call := showCall(tool, r.calls[0].arguments())
	switch {
	case reply.status == 0, reply.status >= http.StatusInternalServerError,
		slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}, reply.status):
		in.find(Finding{ID: "not-answered", Severity: Inconclusive, Tool: tool, Remedy: "check the upstream, and give any credentials with --upstream-header"},
			"%s got HTTP %d", call, reply.status)
	case r.afterWrite:
		in.find(Finding{ID: "after-write", Severity: Inconclusive, Tool: tool, Remedy: "record it again to see what changed"},
			"%s differs, but it followed a write that was not repeated: %s", call, showDifferences(found))
	default:
		in.find(Finding{ID: "result-drifted", Severity: Fail, Tool: tool, Path: found[0].Path, Remedy: "record it again, or declare the field with --volatile"},
			"%s: %s", call, showDifferences(found))
	}
}

func (c *toolCall) statusValue() *exact.Value {
	if c.mcp == "" {
		return new(member("", "HTTP "+strconv.Itoa(c.status)))
	}
	if _, isError := c.result(); isError {
		return new(member("", "an error"))
	}
	return new(member("", "a success"))
}
