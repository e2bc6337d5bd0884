package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/internal/adr"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/proofs"
)

const recordTitle = "Choose an agent-testing framework"

// NewADR writes a decision record in the style of its recipe.
func NewADR(r *fitproof.Record, number int) (string, error) {
	return adr.Compose(decision{r}.parts(number), r.Recipe)
}

// UpdatedADR refreshes the generated parts of a record, and counts the lines of people's that it kept inside them.
func UpdatedADR(r *fitproof.Record, stored *fitproof.StoredRecord) (record string, kept int, err error) {
	f, err := adr.Parse(stored.Path, stored.Text, &fitproof.Recipe{})
	if err != nil {
		return "", 0, err
	}
	return f.Update(decision{r}.parts(0), r.Recipe)
}

// decision words a record. Its methods return Markdown.
type decision struct{ *fitproof.Record }

// parts keeps the title, the status and the headings out of the generated parts: they belong to people, and to adr-tools.
func (d decision) parts(number int) []adr.Part {
	if d.Recipe.Style == fitproof.Nygard {
		return d.nygard(number)
	}
	var deciders []string
	for _, name := range d.Recipe.Deciders {
		deciders = append(deciders, strconv.Quote(text.Printable(name)))
	}
	makers := ""
	if deciders != nil {
		makers = "decision-makers: [" + strings.Join(deciders, ", ") + "]\n"
	}
	return []adr.Part{
		{Text: "---\nstatus: proposed\n"}, {Name: "date", Text: "date: " + d.Recipe.AsOf + "\n", Bare: true},
		{Text: makers + "---\n\n# " + recordTitle + "\n"},
		section("## Context and Problem Statement"), {Name: "context", Text: d.context()},
		section("## Decision Drivers"), {Name: "drivers", Text: d.drivers()},
		section("## Considered Options"), {Name: "options", Text: d.options()},
		section("## Decision Outcome"), {Name: "outcome", Text: d.outcome()},
		section("### Consequences"), {Name: "consequences", Text: d.consequences()},
		section("### Confirmation"), {Name: "confirmation", Text: d.confirmation()},
		section("## Pros and Cons of the Options"), {Name: "pros-and-cons", Text: d.prosAndCons("###")},
		section("## More Information"), {Name: "more", Text: d.more()},
	}
}

func (d decision) nygard(number int) []adr.Part {
	deciders := ""
	if len(d.Recipe.Deciders) > 0 {
		deciders = "\nDecision-makers: " + markdownText(strings.Join(d.Recipe.Deciders, ", ")) + "\n"
	}
	return []adr.Part{
		{Text: fmt.Sprintf("# %d. %s\n\n", number, recordTitle)}, {Name: "date", Text: "Date: " + d.Recipe.AsOf + "\n", Bare: true},
		{Text: deciders + "\n## Status\n\nProposed\n"},
		section("## Context"), {Name: "context", Text: d.context()},
		section("### Drivers"), {Name: "drivers", Text: d.drivers()},
		section("### Options"), {Name: "options", Text: joinBlocks(d.options(), d.prosAndCons("####"))},
		section("## Decision"), {Name: "outcome", Text: d.outcome()},
		section("## Consequences"), {Name: "consequences", Text: d.consequences()},
		section("### Confirmation"), {Name: "confirmation", Text: d.confirmation()},
		{Text: "\n"}, {Name: "more", Text: d.more()},
	}
}

func section(heading string) adr.Part { return adr.Part{Text: "\n" + heading + "\n\n"} }

// markdownOf renders a page whose headings are of the third level.
func markdownOf(fill func(*page)) string {
	var p page
	var buf bytes.Buffer
	fill(&p)
	p.markdown(&buf, 3)
	return buf.String()
}

func joinBlocks(blocks ...string) string {
	var kept []string
	for _, b := range blocks {
		if b = strings.Trim(b, "\n"); b != "" {
			kept = append(kept, b)
		}
	}
	return strings.Join(kept, "\n\n")
}

func (d decision) context() string {
	return markdownOf(func(p *page) {
		p.paragraph("Which framework should we test our agents with, for the workload %s? Documentation gives only an order in which to try "+
			"the candidates. To be recommended, one must also get through two proofs, each a failure that real agents have:", d.Score.Workload)
		p.list("Ambiguous tool effect: the destination commits, and the reply is lost. Was the effect made once?",
			"Restart continuity: the agent decides, is killed, and a fresh process resumes. Did the decision survive?")
		p.paragraph("%s", leftOut)
	})
}

const leftOut = "This leaves out price, support, integrations, and the health of a deployed agent."

func (d decision) drivers() string {
	items := []string{"Both proofs, within the time allowed. A high score never outranks a failed proof.",
		"Then the shortest evidence chain: the fewest adapters, a run record of its own, the fewest protective settings."}
	score := fmt.Sprintf("Then the score: each gate's weight times a documented level from 0 to %s", d.Score.MaxLevel)
	if d.Score.FitBonus.Sign() > 0 {
		score += fmt.Sprintf(", plus %s for a candidate that fits the workload", d.Score.FitBonus)
	}
	var rows [][]string
	for i, g := range d.Score.Gates {
		gate := d.Inputs.Evidence.Gates[i]
		rows = append(rows, []string{g.Name, g.Weight.String(), gate.Requires, gate.FalseSubstitute})
		if g.Minimum.Rat != nil {
			items = append([]string{fmt.Sprintf("A level of at least %s for %s; a candidate below it is knocked out.", g.Minimum, g.Name)}, items...)
		}
	}
	return markdownOf(func(p *page) {
		p.list(append(items, score+".")...)
		p.table([]string{"Gate", "Weight", "What must be shown", "What gets mistaken for it"}, rows)
	})
}

func (d decision) options() string {
	return markdownOf(func(p *page) {
		var names []string
		for _, st := range d.Score.Ranking {
			names = append(names, strings.TrimSuffix(st.Name+": "+st.Focus, ": "))
		}
		p.list(names...)
		p.paragraph("The prototype order, from documentation alone: %s", scoreVerdict(d.Score))
		p.scoreTable(d.Score)
	})
}

// chosen is the team's own choice, or else what is recommended.
func (d decision) chosen() []fitproof.Outcome {
	if d.Recipe.Choose != "" {
		return d.Recommendation.Named(d.Recipe.Choose)
	}
	return d.Recommendation.Named(d.Recommendation.Candidates...)
}

func (d decision) outcome() string {
	rec := d.Recommendation
	return markdownOf(func(p *page) {
		switch chosen := d.chosen(); {
		case d.Recipe.Choose != "":
			p.paragraph("%s", d.choice(chosen[0].Name, d.because()))
			p.paragraph("%s %s", d.departure(), rec)
		case len(chosen) == 1:
			p.paragraph("%s", d.choice(chosen[0].Name, rec.Because))
		default:
			p.paragraph("No option is chosen yet. %s", rec)
		}
		if len(rec.Caveats) > 0 {
			p.paragraph("%s", strings.Join(rec.Caveats, " "))
		}
		p.paragraph("The review's statement:")
		p.list(d.Account...)
	})
}

func (d decision) because() string {
	return strings.TrimRight(strings.TrimSpace(d.Recipe.Because), ".")
}

func (d decision) choice(name, because string) string {
	if d.Recipe.Style == fitproof.Nygard {
		return fmt.Sprintf("We will use %s, because %s.", name, because)
	}
	return fmt.Sprintf(`Chosen option: "%s", because %s.`, name, because)
}

// departure says how the team's own choice stands to the recommendation and to the proofs.
func (d decision) departure() string {
	o := d.chosen()[0]
	switch {
	case slices.Contains(d.Recommendation.Candidates, o.ID):
		return "This choice agrees with the recommendation."
	case !o.Eligible():
		return fmt.Sprintf("This choice departs from the recommendation, and %s is knocked out: %s.", o.Name, text.List(o.Standing.KnockedOut))
	case o.Status == proofs.NotReached:
		return fmt.Sprintf("This choice departs from the recommendation, and %s did not get through the proofs.", o.Name)
	case o.Status == fitproof.NotRun:
		return fmt.Sprintf("This choice departs from the recommendation, and %s has not been put through the proofs.", o.Name)
	}
	return "This choice departs from the recommendation."
}

func (d decision) consequences() string {
	var items []string
	for _, o := range d.chosen() {
		good, bad := proofMerits(o)
		if o.Status == fitproof.NotRun {
			bad = append(bad, "has not been shown to catch a duplicated effect or a lost decision for us")
		}
		items = slices.Concat(items, argue("Good", o.Name, good), argue("Bad", o.Name, bad))
	}
	if len(d.chosen()) == 0 {
		items = append(items, "Bad, because no framework has been shown to catch a duplicated effect or a lost decision for us.")
	}
	return markdownOf(func(p *page) {
		p.list(items...)
		p.paragraph("The work that remains:")
		p.list(d.remainingWork()...)
	})
}

func (d decision) remainingWork() (work []string) {
	toRun := d.Recommendation.Named(d.Recommendation.Experiments...)
	for _, o := range toRun[:min(len(toRun), mostNamed)] {
		work = append(work, fmt.Sprintf("Put %s through the proofs: %s", o.Name, nextCommand(o)))
	}
	for _, o := range d.chosen() {
		if needed, _ := o.Needed(); o.Status == proofs.Reached && len(needed) > 0 {
			work = append(work, fmt.Sprintf("Fit the adapters for %s to our own systems: %s.", o.Name, text.List(needed)))
		} else if o.Status != proofs.Reached && len(o.Standing.Adapters) > 0 {
			work = append(work, fmt.Sprintf("Write the adapters that %s needs by its documentation: %s.", o.Name, adapterNames(o.Standing.Adapters, "")))
		}
	}
	work = append(work, "Write the oracles that no framework supplies: "+text.List(d.Adapters.Oracles)+".")
	switch agent := d.Runs.Agent; {
	case agent == nil:
		work = append(work, "Put our own agent through the proofs: fitproof prove --agent CMD")
	case agent.Verdict != proofs.Pass || agent.Partial:
		work = append(work, "Get our own agent through every schedule of both proofs.")
	}
	return work
}

func (d decision) confirmation() string {
	return "`fitproof report --check FILE`, given this record, exits 1 once the evidence, the weights or the results differ from those " +
		"that it was made from. It needs only committed files, so CI can run it. `fitproof review` repeats the proofs."
}
