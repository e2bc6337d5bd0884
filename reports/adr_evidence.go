package reports

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kballard/go-shellquote"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/evidence"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/proofs"
)

func (d decision) prosAndCons(hashes string) string {
	var blocks []string
	for i, o := range d.Recommendation.Outcomes {
		if i >= mostNamed && o.Result == nil && o.ID != d.Recipe.Choose {
			continue
		}
		good, bad := proofMerits(o)
		var neutral []string
		if o.Status == fitproof.NotRun {
			neutral = append(neutral, "was not run, which is no loss")
		}
		if st := o.Standing; st == nil {
			neutral = append(neutral, "is not in the evidence, and so no candidate")
		} else {
			standing := fmt.Sprintf("scores %s, for rank %s", st.Total, rankText(*st, ""))
			switch {
			case st.Rank == nil:
				bad = append(bad, "is knocked out: "+text.List(st.KnockedOut))
			case *st.Rank == 1:
				good = append(good, standing)
			default:
				neutral = append(neutral, standing)
			}
			if len(st.Adapters) > 0 && o.Status != proofs.Reached {
				bad = append(bad, "needs adapters, by its documentation: "+adapterNames(st.Adapters, ""))
			}
			if len(st.Missing) > 0 {
				bad = append(bad, "has no evidence for "+text.List(st.Missing))
			}
		}
		blocks = append(blocks, hashes+" "+markdownLine(o.Name), markdownOf(func(p *page) {
			if o.Standing != nil && o.Standing.TryFirstWhen != "" {
				p.paragraph("Worth trying first when %s.", strings.TrimSuffix(o.Standing.TryFirstWhen, "."))
			}
			p.list(slices.Concat(argue("Good", "it", good), argue("Neutral", "it", neutral), argue("Bad", "it", bad))...)
			if o.Status != fitproof.NotRun && len(o.Result.Ablation) > 0 {
				p.paragraph("What it missed without each adapter:")
				p.ablation(*o.Result)
			}
		}))
	}
	return joinBlocks(blocks...)
}

func argue(side, subject string, predicates []string) []string {
	return mapCells(predicates, func(s string) string { return side + ", because " + subject + " " + s + "." })
}

// proofMerits is what a run showed for and against a framework, as predicates.
func proofMerits(o fitproof.Outcome) (good, bad []string) {
	r := o.Result
	switch o.Status {
	case fitproof.NotRun:
		return nil, nil
	case proofs.NotReached:
		return nil, []string{"did not get through the proofs: " + o.Why}
	}
	version := ""
	if r.FrameworkVersion != "" {
		version = "version " + r.FrameworkVersion + ", "
	}
	good = append(good, fmt.Sprintf("got through both proofs (%srun %s)", version, r.Started.UTC().Format(time.DateOnly)))
	if needed, measured := o.Needed(); len(needed) > 0 {
		how := "used %s"
		if measured {
			how = "has %s measured as needed"
		}
		bad = append(bad, fmt.Sprintf(how+": %s", text.Count(len(needed), "adapter"), text.List(needed)))
	}
	if r.NativeRecord {
		good = append(good, "keeps a run record of its own")
	} else if r.Shipped {
		bad = append(bad, "keeps no run record of its own")
	}
	for _, s := range r.Settings {
		bad = append(bad, fmt.Sprintf("needs the setting %s: %s", s.Name, strings.TrimSuffix(s.Why, ".")))
	}
	return good, bad
}

func (d decision) more() string {
	return joinBlocks(markdownOf(func(p *page) {
		d.ownAgent(p)
		d.measurements(p)
		p.heading("What would change the ranking")
		if d.Sensitivity == nil {
			p.paragraph("This was not worked out: %s.", d.Unanalysed)
			return
		}
		p.list(d.Sensitivity.Summary...)
		if len(d.Sensitivity.Fragile) > 0 {
			p.fragileFacts(d.Sensitivity)
		}
	}), d.sources(), markdownOf(d.provenance))
}

func (d decision) ownAgent(p *page) {
	run := d.Runs.Agent
	if run == nil {
		return
	}
	p.heading("Our own agent")
	p.paragraph("%s It was run on %s, by the harness %s:", agentVerdict(run), run.Started.UTC().Format(time.DateOnly), run.Candidate)
	p.code(shellquote.Join("fitproof", "prove", "--agent", text.Printable(run.Command)))
	var rows [][]string
	for _, t := range run.Trials {
		if t.Verdict == proofs.Pass || slices.ContainsFunc(rows, func(row []string) bool { return row[0] == t.Name() && row[2] == findingIDs(t) }) {
			continue
		}
		why := strings.Join(t.Notes, "; ")
		if len(t.Findings) > 0 {
			why = t.Findings[0].Message
		}
		rows = append(rows, []string{t.Name(), t.Verdict, findingIDs(t), why})
	}
	if rows != nil {
		p.table([]string{"Schedule", "Verdict", "Findings", "What happened"}, rows)
	}
	if run.Rounds != nil {
		p.paragraph("Whole rounds: %s", run.Rounds)
	}
	p.list(agentNotes(run)...)
}

// measurements says what the ablations leave open, and where they contradict the evidence.
func (d decision) measurements(p *page) {
	items := slices.Clone(d.Disagreements)
	var unmeasured []string
	for _, o := range d.Recommendation.Outcomes {
		if o.Status == proofs.Reached && o.Result.Shipped && len(o.Result.Ablation) == 0 {
			unmeasured = append(unmeasured, o.Name)
		}
	}
	if unmeasured != nil {
		items = append(items, fmt.Sprintf("What %s would miss without each adapter was not measured: fitproof review --ablate", text.List(unmeasured)))
	}
	if len(items) > 0 {
		p.heading("Measurement against documentation")
		p.list(items...)
	}
}

// sources has a row for each page that a candidate's levels rest on.
func (d decision) sources() string {
	f := d.Inputs.Evidence
	table := "| Candidate | Gates | Source | Checked |\n|---|---|---|---|\n"
	var rows []string
	for _, c := range f.Candidates {
		var cited []evidence.Cell
		var gates [][]string
		for g, cell := range c.Cells {
			if cell.Missing {
				continue
			}
			i := slices.IndexFunc(cited, func(seen evidence.Cell) bool { return seen.Source == cell.Source && seen.Checked.Equal(cell.Checked) })
			if i < 0 {
				i, cited, gates = len(cited), append(cited, cell), append(gates, nil)
			}
			gates[i] = append(gates[i], f.Gates[g].ID)
		}
		for i, cell := range cited {
			source := markdownText(cmp.Or(cell.Source, "none"))
			if isWebAddress(cell.Source) {
				source = "<" + cell.Source + ">"
			}
			rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |",
				markdownText(c.Name), markdownText(strings.Join(gates[i], ", ")), source, cell.Checked.Format(time.DateOnly)))
		}
	}
	return joinBlocks("### Sources", markdownLine(f.Credit), table+strings.Join(rows, "\n"))
}

// isWebAddress reports whether a source may become a link. Any other, such as javascript:, stays text.
func isWebAddress(s string) bool {
	u, err := url.Parse(s)
	unsafe := func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune("<>|\\`\"", r)
	}
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && !strings.ContainsFunc(s, unsafe)
}

func (d decision) provenance(p *page) {
	p.heading("How this record was made")
	p.basis(d.Score.Basis)
	p.code(d.Recipe.Command())
	p.table([]string{"Input", "SHA-256"}, hashRows(d.Recipe.Hashes))
}

func hashRows(h fitproof.Hashes) [][]string {
	return [][]string{{"Evidence", h.Evidence}, {"Weights in effect", h.Weights}, {"Results (the .runs.json beside the record)", h.Results}}
}
