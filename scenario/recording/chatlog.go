package recording

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/text"
)

// transcript turns OpenAI-style chat messages into a recording's turns.
type transcript struct {
	*Recording
	waiting map[string][]callPlace // the unanswered calls with each id
}

type callPlace struct{ turn, call int }

func (r *Recording) readMessages(messages []exact.Value) error {
	t := transcript{r, map[string][]callPlace{}}
	for i := range messages {
		if err := t.add(&messages[i]); err != nil {
			return err
		}
	}
	if len(r.Turns) == 0 {
		return messages[0].Errorf("remove the run from the log", "the run has no message from the user or the agent")
	}
	return nil
}

func (t transcript) add(m *exact.Value) error {
	if m.Like("role") == nil {
		return m.Errorf("only OpenAI-style chat messages can be imported", `a message has no "role"`)
	}
	role := text.ID(m.Like("role").Str())
	content, err := contentOf(m.Like("content"), role == "tool" || role == "function")
	if err != nil {
		return err
	}
	switch role {
	case "system", "developer":
		t.System = joined(t.System, content)
	case "user":
		if n := len(t.Turns); n > 0 && t.Turns[n-1].Reply == nil && len(t.Turns[n-1].Calls) == 0 {
			t.Turns[n-1].User = joined(t.Turns[n-1].User, content)
		} else if n == 1 && t.Turns[0].User == "" && len(t.Turns[0].Calls) > 0 {
			// A replay gives a candidate no chance to act before the user speaks, so those calls join the first turn.
			t.Turns[0].User = content
			t.Turns[0].setReply(nil)
		} else {
			t.Turns = append(t.Turns, Turn{User: content})
		}
	case "assistant":
		return t.assistant(m, cmp.Or(content, m.Like("refusal").Str()))
	case "tool", "function":
		return t.result(m, content)
	default:
		roles := []string{"system", "developer", "user", "assistant", "tool", "function"}
		return m.Like("role").Errorf(text.Suggest(role, roles), "unknown role %q", text.Clip(role, 40))
	}
	return nil
}

func joined(a, b string) string {
	if a == "" {
		return b
	}
	return a + "\n\n" + b
}

// setReply keeps what the agent said earlier in the turn.
func (t *Turn) setReply(reply *string) {
	if t.Reply != nil && *t.Reply != "" {
		t.Interim = append(t.Interim, *t.Reply)
	}
	t.Reply = reply
}

func (t transcript) assistant(m *exact.Value, content string) error {
	if len(t.Turns) == 0 {
		t.Turns = append(t.Turns, Turn{})
	}
	turn := &t.Turns[len(t.Turns)-1]
	var calls []exact.Value
	for _, key := range []string{"tool_calls", "tool_call", "function_calls", "function_call"} {
		switch found := m.Like(key); {
		case found == nil:
		case found.Kind == exact.Object && !strings.HasSuffix(key, "s"):
			calls = append(calls, *found)
		case found.Kind == exact.Array:
			calls = append(calls, found.Items...)
		default:
			return found.Want(exact.Array, strconv.Quote(found.Key))
		}
	}
	if content != "" || len(calls) == 0 {
		turn.setReply(&content)
	}
	if len(calls) > 0 {
		turn.setReply(nil)
	}
	for i := range calls {
		function := cmp.Or(calls[i].Like("function", "custom"), &calls[i])
		c := toolCall{tool: strings.TrimSpace(function.Like("name").Str())}
		if c.tool == "" {
			return calls[i].Errorf(`give it "function": {"name", "arguments"}`, "a tool call has no name")
		}
		args, err := agent.Arguments(function)
		if err != nil {
			return calls[i].Errorf("rename that key", "the call %v", err)
		}
		source := string(raw(args))
		if args != nil && args.Kind == exact.String {
			source, args = args.Text, parsed(args.Text)
		}
		if named := namedArguments(source, args); len(named.Items) > 0 {
			c.args = raw(named)
		}
		id := callID(calls[i].Like("id"), c.tool)
		t.waiting[id] = append(t.waiting[id], callPlace{len(t.Turns) - 1, len(turn.Calls)})
		turn.Calls = append(turn.Calls, c)
	}
	return nil
}

// callID falls back on the tool's name, which is all that the older function calls have.
func callID(id *exact.Value, tool string) string {
	if id == nil || id.Text == "" {
		return "name " + strings.TrimSpace(tool)
	}
	return "id " + strings.TrimSpace(id.Text)
}

// result gives a result to the latest unanswered call with its id: logs reuse ids.
func (t transcript) result(m *exact.Value, content string) error {
	id := callID(m.Like("tool_call_id"), m.Like("name").Str())
	waiting := t.waiting[id]
	if len(waiting) == 0 {
		return m.Errorf("check that the log is whole and in order", "a tool's result has the %s, and no unanswered call does", text.Clip(id, 80))
	}
	place := waiting[len(waiting)-1]
	if strings.HasPrefix(id, "name ") { // calls without ids can only be answered in their order
		place, t.waiting[id] = waiting[0], waiting[1:]
	} else {
		t.waiting[id] = waiting[:len(waiting)-1]
	}
	c := &t.Turns[place.turn].Calls[place.call]
	if c.status, c.body = http.StatusOK, content; isTrue(m.Like("is_error")) || m.Like("status").Str() == "error" {
		c.status = http.StatusUnprocessableEntity
	}
	return nil
}

// contentOf reads a string or a list of parts. A tool's result may be any JSON.
func contentOf(v *exact.Value, result bool) (string, error) {
	switch {
	case v == nil || v.Kind == exact.Null:
		return "", nil
	case v.Kind == exact.String:
		return v.Text, nil
	case v.Kind != exact.Array, result && (len(v.Items) == 0 || slices.ContainsFunc(v.Items, notTextPart)):
		return string(raw(v)), nil
	}
	var parts []string
	for i := range v.Items {
		part := &v.Items[i]
		kind := part.Get("type").Str()
		switch words := part.Like("text", "refusal"); {
		case part.Kind == exact.String:
			parts = append(parts, part.Text)
		case strings.Contains(kind, "tool") || part.Like("toolUse", "toolResult", "functionCall") != nil:
			return "", part.Errorf(`convert the log to OpenAI's "tool_calls" and "tool" messages`, "a tool call or result is inside a message's content")
		case words != nil:
			parts = append(parts, words.Str())
		default:
			parts = append(parts, fmt.Sprintf("[%s]", cmp.Or(kind, "attachment")))
		}
	}
	return strings.Join(parts, "\n"), nil
}

func notTextPart(v exact.Value) bool { return v.Get("type").Str() != "text" || v.Get("text") == nil }
