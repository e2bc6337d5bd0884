package reports

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"fitproof.example/fitproof/proofs"
)

// mostTrials bounds the timelines of one run, which --repeat could make thousands. Those that did not pass go first.
const mostTrials = 200

// proofsView is the results of harnesses, laid out for html/proofs.html.
type proofsView struct {
	Harnesses []harnessView
	NotRun    []proofs.Result
	Criteria  []criterionRow
	Ablated   bool
	Featured  []trialView // one conviction from each proof
	Warnings  []string
}

type harnessView struct {
	proofs.Result
	Lines  int
	Facts  []string
	Trials []trialView
	Wrong  int
}

type criterionRow struct {
	ID, Means string
	Cells     []*proofs.Criterion // by harness; nil if its run says nothing
}

type trialView struct {
	proofs.Trial
	Open     bool
	Timeline template.HTML
	Entries  template.HTML
}

// agentView is the run of a team's agent.
type agentView struct {
	*proofs.AgentRun
	Trials  []trialView
	Omitted int
}

func newProofsView(results []proofs.Result, warnings []string) proofsView {
	v := proofsView{Warnings: warnings}
	for _, r := range results {
		if r.Dir == "" {
			v.NotRun = append(v.NotRun, r)
			continue
		}
		v.Harnesses, v.Ablated = append(v.Harnesses, newHarnessView(r)), v.Ablated || len(r.Ablation) > 0
	}
	for i, h := range v.Harnesses {
		for _, c := range h.Criteria {
			row := slices.IndexFunc(v.Criteria, func(row criterionRow) bool { return row.ID == c.ID })
			if row < 0 {
				row, v.Criteria = len(v.Criteria), append(v.Criteria, criterionRow{ID: c.ID, Cells: make([]*proofs.Criterion, len(v.Harnesses))})
			}
			if h.Verdict != proofs.Error && !h.Interrupted {
				v.Criteria[row].Cells[i] = &c
			}
			if c.Passed { // the reason then says what the criterion asks, and over how many trials
				v.Criteria[row].Means, _, _ = strings.Cut(c.Reason, " (")
			}
		}
	}
	for _, finding := range []string{"duplicate_effect", "missing_memory"} {
		if t, ok := convictedOf(finding, v.Harnesses); ok {
			v.Featured = append(v.Featured, t)
		}
	}
	return v
}

func newHarnessView(r proofs.Result) harnessView {
	h := harnessView{Result: r, Facts: proofFacts(r, r.Verdict != proofs.Error)}
	for _, a := range r.Adapters {
		h.Lines += a.Lines
	}
	for _, t := range r.Trials {
		if h.Trials = append(h.Trials, newTrialView(t)); misjudged(t) {
			h.Wrong++
		}
	}
	slices.SortStableFunc(h.Trials, func(a, b trialView) int {
		return cmp.Or(trueFirst(misjudged(a.Trial), misjudged(b.Trial)), cmp.Compare(a.Proof, b.Proof), cmp.Compare(a.Name(), b.Name()))
	})
	return h
}

func misjudged(t proofs.Trial) bool { return t.Harness != nil && !t.Harness.Agrees }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// convictedOf finds a trial that shows a finding plainly: where there is a choice, after a commit whose reply timed out.
func convictedOf(finding string, harnesses []harnessView) (trialView, bool) {
	for _, h := range harnesses {
		found := slices.DeleteFunc(slices.Clone(h.Trials), func(t trialView) bool {
			return len(t.History) == 0 || len(t.Findings) == 0 || t.Findings[0].ID != finding
		})
		if len(found) > 0 {
			return found[max(slices.IndexFunc(found, func(t trialView) bool { return t.Schedule == "commit-then-timeout" }), 0)], true
		}
	}
	return trialView{}, false
}

func newAgentView(run *proofs.AgentRun) agentView {
	trials := slices.SortedStableFunc(slices.Values(run.Trials), func(a, b proofs.Trial) int {
		return trueFirst(a.Verdict != proofs.Pass, b.Verdict != proofs.Pass)
	})
	v := agentView{AgentRun: run, Omitted: max(len(trials)-mostTrials, 0)}
	opened := map[string]bool{}
	for _, t := range trials[:len(trials)-v.Omitted] {
		view, kind := newTrialView(t), t.Proof+findingIDs(t)
		view.Open, opened[kind] = t.Verdict != proofs.Pass && !opened[kind], true
		v.Trials = append(v.Trials, view)
	}
	return v
}

func newTrialView(t proofs.Trial) trialView {
	convicting := map[int]bool{}
	for _, f := range t.Findings {
		for _, e := range f.History {
			convicting[e.Seq] = true
		}
	}
	v := trialView{Trial: t}
	if shown := abridge(t.History, convicting); len(shown) > 0 {
		v.Timeline, v.Entries = timeline(t.Name(), shown, convicting), entryList(shown, convicting)
	}
	return v
}

// abridge keeps the ends of a long history and what convicts, and from its middle only what is not a call.
func abridge(history []proofs.Entry, convicting map[int]bool) (shown []proofs.Entry) {
	const ends, middle = 40, 60
	spare := middle
	for i, e := range history {
		if i >= ends && i < len(history)-ends {
			if spare == 0 || e.Kind == "call" && e.Fault == "" && !convicting[e.Seq] {
				continue
			}
			spare--
		}
		shown = append(shown, e)
	}
	return shown
}

// entryList is built here since a template takes too long over the thousands of entries in a report.
func entryList(entries []proofs.Entry, convicting map[int]bool) template.HTML {
	var b strings.Builder
	last := 0
	for _, e := range entries {
		if e.Seq > last+1 {
			fmt.Fprintf(&b, "<tr><td><td><td>… %d more in history.jsonl\n", e.Seq-last-1)
		}
		row := "<tr>"
		if last = e.Seq; convicting[e.Seq] {
			row = "<tr class=convicts>"
		}
		fmt.Fprintf(&b, "%s<td>%d<td>%.3f<td>%s\n", row, e.Seq, float64(e.MS)/1000, escapeText(e.String()))
	}
	return template.HTML(b.String())
}

// escapeText is for text between tags. Quotes need no escaping there, and histories are full of them.
func escapeText(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "&", "&amp;"), "<", "&lt;")
}
