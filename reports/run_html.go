package reports

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"

	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/scenario"
)

//go:embed run.html
var runTemplate string

// runHTML writes one file that loads nothing and runs no script.
func (o Output) runHTML(r runDocument) error {
	page, err := template.New("run").Funcs(template.FuncMap{
		"plain": text.PrintableLines, "figures": testFigures, "place": findingPlace, "gotLabel": gotLabel,
		"summary": runSummary, "changes": baselineChanges, "shownTrials": shownTrials,
	}).Parse(runTemplate)
	if err != nil {
		return err
	}
	var buf bytes.Buffer
	if err := page.Execute(&buf, r); err != nil {
		return err
	}
	_, err = o.Writer.Write(buf.Bytes())
	return err
}

// shownTrials picks, by their numbers, the first trial with each verdict and those that the findings quote.
func shownTrials(test scenario.Result) map[int]scenario.Trial {
	shown, seen := map[int]scenario.Trial{}, map[scenario.Verdict]bool{}
	for i, trial := range test.Trials {
		if !seen[trial.Verdict] || slices.ContainsFunc(test.Findings, func(f scenario.Finding) bool { return f.Trials[0] == i+1 }) {
			shown[i+1], seen[trial.Verdict] = trial, true
		}
	}
	return shown
}
