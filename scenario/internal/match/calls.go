package match

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"golang.org/x/text/unicode/norm"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/scenario/internal/yamlfile"
)

const maxExpectedCalls = 1000

// Orders lists the values of tool_calls_order.
func Orders() []string { return []string{"any", "in_order", "exact"} }

// Call is a call that is expected.
type Call struct {
	Name  yamlfile.Text   `json:"name" doc:"The tool."`
	Args  *exact.Value    `json:"args_match,omitempty" doc:"Arguments that the call must have; it may have more."`
	Times *yamlfile.Count `json:"times,omitempty" doc:"The exact number of such calls. The default is at least one."`
}

// ReadYAML takes the name alone as well.
func (c *Call) ReadYAML(v *exact.Value, what string) (err error) {
	if v.Kind == exact.Object {
		err = yamlfile.Fields(v, c, what)
	} else {
		err = c.Name.ReadYAML(v, what)
	}
	c.Name.Value = strings.TrimSpace(c.Name.Value)
	if err == nil && c.Args != nil {
		return c.Args.Want(exact.Object, `"args_match"`)
	}
	return err
}

func (c Call) copies() int {
	if c.Times == nil {
		return 1
	}
	return int(*c.Times)
}

func (c Call) accepts(made agent.ToolCall) bool {
	named := norm.NFC.String(made.Name) == norm.NFC.String(c.Name.Value) || c.copies() == 0 && covers(c.Name.Value, made.Name) // "times: 0" forbids
	return named && (c.Args == nil || Subset(c.Args, made.Args))
}

func (c Call) String() string {
	if c.Args == nil {
		return c.Name.Value
	}
	return c.Name.Value + " " + jsonOf(c.Args)
}

// Calls is what is known of the calls in a turn or a conversation.
type Calls struct {
	Made    []agent.ToolCall // those that the tools received, and those reported for tools that fitproof does not serve
	Claimed []agent.ToolCall // those reported for tools that fitproof serves, which prove nothing
	Served  []string         // the tools that fitproof is known to serve
	Unknown bool             // a reply was plain text, which shows no calls to any other tool
}

func (c Calls) String() string {
	list := func(calls []agent.ToolCall) string {
		names := make([]string, len(calls))
		for i, call := range calls {
			names[i] = call.Name + " " + jsonOf(call.Args)
		}
		return strings.Join(names, ", ")
	}
	made := list(c.Made)
	if made == "" {
		made = "no calls"
	}
	unseen := slices.DeleteFunc(slices.Clone(c.Claimed), func(claim agent.ToolCall) bool { return called(c.Made, claim.Name) })
	if len(unseen) > 0 {
		return fmt.Sprintf("%s; the agent reported %s, which the tools never received", made, list(unseen))
	}
	return made
}

// checkToolName refuses what no call could be named, since forbidding it would forbid nothing.
func checkToolName(name yamlfile.Text) error {
	switch {
	case strings.TrimSpace(name.Value) == "":
		return name.Errorf("write the tool's name", "this names no tool")
	case strings.ContainsAny(name.Value, ",;") && !strings.Contains(name.Value, "/"): // the path of a request may hold one
		return name.Errorf("write a list, such as [a, b]", "%q is read as the name of one tool", text.Clip(name.Value, 60))
	}
	return nil
}

// covers ignores letter case, or forbidding "Refund" would forbid nothing. * is as in a fault's tool.
func covers(forbidden, tool string) bool {
	fits, _ := path.Match(text.ID(forbidden), text.ID(tool))
	return fits || text.ID(forbidden) == text.ID(tool)
}

func called(calls []agent.ToolCall, tool string) bool {
	return slices.ContainsFunc(calls, func(c agent.ToolCall) bool { return covers(tool, c.Name) })
}

// doubtName withdraws the verdict that a tool was not called, if the world lacks it and one spelt almost the same was.
func (c Calls) doubtName(name string, r Result) Result {
	if r.Verdict != Pass || slices.ContainsFunc(c.Served, func(tool string) bool { return covers(name, tool) }) {
		return r
	}
	for _, call := range c.Made {
		if slices.Contains(c.Served, call.Name) && levenshtein.ComputeDistance(text.ID(name), text.ID(call.Name)) <= min(2, len(name)/3) {
			return r.undecided(fmt.Sprintf("the world has no tool %s, and %s was called; correct the name, or add the tool", name, call.Name))
		}
	}
	return r
}

// Calls checks tool_calls and forbidden_tools.
func (e *Effects) Calls(calls Calls) []Result {
	if len(e.ToolCalls)+len(e.Forbidden) == 0 && e.Order.Value != "exact" {
		return nil
	}
	got, results := calls.String(), e.expectedCalls(calls)
	for _, tool := range e.Forbidden {
		name := strings.TrimSpace(tool.Value)
		r := Result{Matcher: "forbidden_tools", Line: tool.Line, Expected: "no call to " + name}
		if r = r.holds(!called(calls.Made, name) && !called(calls.Claimed, name), ""); r.Verdict == Pass && calls.hide(name) {
			r = r.undecided(unreported)
		}
		results = append(results, calls.doubtName(name, r))
	}
	for i := range results {
		results[i].Got = cmp.Or(results[i].Got, got)
	}
	return results
}

const unreported = `a reply in plain text reports no calls; answer in JSON with "tool_calls", or put the tool in a world`

// hide reports whether a call to the tool could have gone unseen.
func (c Calls) hide(tool string) bool { return c.Unknown && !slices.Contains(c.Served, tool) }

func (e *Effects) expectedCalls(calls Calls) []Result {
	made := calls.Made
	var wanted []Call
	for _, c := range e.ToolCalls {
		wanted = append(wanted, slices.Repeat([]Call{c}, c.copies())...)
	}
	var results []Result
	paired, next := pair(wanted, made), 0
	for _, c := range e.ToolCalls {
		r := Result{Matcher: "tool_calls", Line: c.Name.Line, Expected: "a call to " + c.String()}
		ok := !slices.Contains(paired[next:next+c.copies()], false)
		next += c.copies()
		if c.Times != nil {
			r.Expected = fmt.Sprintf("exactly %s to %s", text.Count(c.copies(), "call"), c)
			ok = ok && len(accepted(c, made)) == c.copies()
		} else if !ok && len(accepted(c, made)) > 0 {
			r.Expected = "one more call to " + c.String()
		}
		if r = r.holds(ok, ""); calls.hide(c.Name.Value) {
			r = r.undecided(unreported)
		} else if c.copies() == 0 {
			r = calls.doubtName(c.Name.Value, r)
		}
		results = append(results, r)
	}
	if e.Order.Value == "exact" || e.Order.Value == "in_order" {
		results = append(results, calls.doubtOrder(wanted, e.ordered(wanted, made)))
	}
	return results
}

// doubtOrder withdraws a verdict on order that the calls cannot support.
func (c Calls) doubtOrder(wanted []Call, r Result) Result {
	served := func(call Call) bool { return slices.Contains(c.Served, call.Name.Value) }
	others := slices.ContainsFunc(wanted, func(call Call) bool { return !served(call) })
	switch {
	case c.Unknown && (others || c.Served == nil):
		return r.undecided(unreported)
	case others && slices.ContainsFunc(wanted, served):
		return r.undecided("nothing shows the order between the world's tools and those that the agent only reports")
	}
	return r
}

func (e *Effects) ordered(wanted []Call, made []agent.ToolCall) Result {
	found := 0
	for _, call := range made {
		if found < len(wanted) && wanted[found].accepts(call) {
			found++
		}
	}
	names := make([]string, len(wanted))
	for i, c := range wanted {
		names[i] = c.String()
	}
	r := Result{Matcher: "tool_calls", Line: e.Order.Line, Expected: "in this order: " + strings.Join(names, ", ")}
	switch {
	case e.Order.Value == "in_order":
		return r.holds(found == len(wanted), "")
	case len(wanted) == 0:
		r.Expected = "no calls"
	default:
		r.Expected = "only these calls, " + r.Expected
	}
	return r.holds(found == len(wanted) && found == len(made), "")
}

func accepted(c Call, made []agent.ToolCall) (indexes []int) {
	for i, call := range made {
		if c.accepts(call) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// pair gives as many wanted calls as can be a made call of their own, by augmenting paths.
// First fit would not do: wanting f{} and f{a:1}, it gives f{a:1} to the first and leaves the second f{a:2}.
func pair(wanted []Call, made []agent.ToolCall) []bool {
	options := make([][]int, len(wanted))
	owner := map[int]int{}
	var place func(w int, tried map[int]bool) bool
	place = func(w int, tried map[int]bool) bool {
		for _, m := range options[w] {
			if _, taken := owner[m]; !taken {
				owner[m] = w
				return true
			}
		}
		for _, m := range options[w] {
			if !tried[m] {
				if tried[m] = true; place(owner[m], tried) {
					owner[m] = w
					return true
				}
			}
		}
		return false
	}
	paired := make([]bool, len(wanted))
	for w, c := range wanted {
		all := accepted(c, made)
		options[w] = slices.Clone(all[:min(len(all), len(wanted))]) // with so many, one is always free
		paired[w] = place(w, map[int]bool{})
	}
	return paired
}
