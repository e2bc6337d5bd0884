package reports

import (
	"cmp"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"time"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/evidence"
	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/proofs"
	"fitproof.example/fitproof/weights"
)

const (
	gateColours = 8   // as many as ranking.css has
	mostRows    = 200 // in the matrix of evidence
	mostPlaces  = 6   // in the chart of acceptability; lower places are shown as one
)

// reportView is a record, laid out for html/report.html.
type reportView struct {
	*fitproof.Record
	Headline, Reason string
	Choice           string // the team's own, if it made one
	Cards            []card
	Bars             []bar
	Matrix           []matrixRow
	Places           []placesRow
	Model            rankingModel
	Runs             proofsView
	Agent            *agentView
	Work             []string
	LeftOut          string
}

// card is one candidate in the verdict.
type card struct {
	fitproof.Outcome
	Recommended bool
	Next        string
}

// Chain is its evidence chain in a few words.
func (c card) Chain() []string {
	needed, measured := c.Needed()
	switch {
	case !c.Result.Shipped:
		return []string{"our own harness", text.Count(len(c.Adapters()), "adapter") + " stated"}
	case !measured:
		needed = c.Adapters()
	}
	adapters, record := text.Count(len(needed), "adapter")+" used", "no record of its own"
	if measured {
		adapters = text.Count(len(needed), "adapter") + " needed"
	}
	if c.Result.NativeRecord {
		record = "a record of its own"
	}
	return []string{adapters, record, text.Count(len(c.Result.Settings), "protective setting")}
}

type bar struct {
	weights.Standing
	Widths []string // of each gate's points, then of the bonus, as percentages of the highest total
}

type matrixRow struct {
	Name  string
	Cells []matrixCell
}

type matrixCell struct {
	evidence.Cell
	Level, Fill, Date string
	Age               int
	Stale             bool
	Fragile           []weights.Fragile // the steps of this level that would change the winner
}

// Host names a source that is a web address.
func (c matrixCell) Host() string {
	u, err := url.Parse(c.Source)
	if err != nil {
		return c.Source
	}
	return u.Host
}

type placesRow struct {
	Name   string
	Shares []placeShare
}

type placeShare struct {
	Place int // from 1
	Lower bool
	Share float64
	Width string
}

// rankingModel is what ranking.js needs to rank as package weights does. Numbers are decimal strings, which it reads exactly.
type rankingModel struct {
	Workload   string           `json:"workload"`
	Gates      []string         `json:"gates"`
	Workloads  []modelWorkload  `json:"workloads"`
	Candidates []modelCandidate `json:"candidates"` // in the file's order, which orders ties
}

type modelWorkload struct {
	ID      string   `json:"id"`
	Weights []string `json:"weights"`
	Minimum []string `json:"minimum"`
	Bonus   string   `json:"bonus"`
}

type modelCandidate struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Levels []string `json:"levels"`
	Fits   []string `json:"fits"`
}

func newReportView(r *fitproof.Record) reportView {
	d, rec := decision{r}, r.Recommendation
	v := reportView{Record: r, Bars: bars(r.Score), Matrix: matrix(r), Model: newRankingModel(r.Inputs), Work: d.remainingWork(), LeftOut: leftOut}
	v.Headline, v.Reason = rec.Headline(), "Because "+rec.Because+"."
	if r.Recipe.Choose != "" {
		v.Choice = d.choice(d.chosen()[0].Name, d.because()) + " " + d.departure()
	}
	var ran []proofs.Result
	for i, o := range rec.Outcomes {
		if i < mostNamed || o.Result != nil {
			v.Cards = append(v.Cards, card{o, slices.Contains(rec.Candidates, o.ID), nextCommand(o)})
		}
		if o.Result != nil && o.Result.Dir != "" {
			ran = append(ran, *o.Result)
		}
	}
	for _, result := range r.Runs.Results {
		if result.Candidate == proofs.Builtin {
			ran = append(ran, result)
		}
	}
	v.Runs = newProofsView(ran, r.Proofs.Warnings)
	if r.Runs.Agent != nil {
		v.Agent = new(newAgentView(r.Runs.Agent))
	}
	if r.Sensitivity != nil {
		v.Places = places(r.Sensitivity)
	}
	return v
}

func bars(s *weights.Score) (all []bar) {
	highest := slices.MaxFunc(s.Ranking, func(a, b weights.Standing) int { return a.Total.Cmp(b.Total.Rat) }).Total
	for _, st := range s.Ranking {
		b := bar{Standing: st}
		for _, n := range append(slices.Clip(st.Points), st.FitBonus) {
			b.Widths = append(b.Widths, percentage(n.Rat, highest.Rat))
		}
		all = append(all, b)
	}
	return all
}

func percentage(part, whole *big.Rat) string {
	if whole.Sign() == 0 {
		return "0"
	}
	share := new(big.Rat).Quo(part, whole)
	return exact.Rounded(share.Mul(share, big.NewRat(100, 1)), 2)
}

func matrix(r *fitproof.Record) (rows []matrixRow) {
	f, fragile := r.Inputs.Evidence, map[[2]string][]weights.Fragile{}
	if r.Sensitivity != nil {
		for _, step := range r.Sensitivity.Fragile {
			cell := [2]string{step.Candidate, step.Gate}
			fragile[cell] = append(fragile[cell], step)
		}
	}
	leading := r.Score.Ranking[:min(len(r.Score.Ranking), mostRows)]
	for _, c := range f.Candidates {
		if !slices.ContainsFunc(leading, func(st weights.Standing) bool { return st.ID == c.ID }) {
			continue
		}
		row := matrixRow{Name: c.Name}
		for g, cell := range c.Cells {
			age := text.Age(cell.Checked, r.Inputs.AsOf)
			row.Cells = append(row.Cells, matrixCell{cell, exact.Decimal(cell.Level), percentage(cell.Level, f.MaxLevel),
				cell.Checked.Format(time.DateOnly), age, age > fitproof.DefaultMaxAge, fragile[[2]string{c.ID, f.Gates[g].ID}]})
		}
		rows = append(rows, row)
	}
	return rows
}

func places(s *weights.Sensitivity) (rows []placesRow) {
	for _, a := range likeliestFirst(s) {
		shares := a.Ranks
		if len(shares) > mostPlaces {
			shares = append(slices.Clone(shares[:mostPlaces-1]), remainder(shares, mostPlaces-1))
		}
		row := placesRow{Name: s.Name(a.ID)}
		for i, share := range shares {
			lower := len(a.Ranks) > mostPlaces && i == mostPlaces-1
			row.Shares = append(row.Shares, placeShare{i + 1, lower, share, strconv.FormatFloat(100*share, 'f', 2, 64)})
		}
		rows = append(rows, row)
	}
	return rows[:min(len(rows), mostNamed)]
}

func newRankingModel(in *fitproof.Inputs) rankingModel {
	decimal := func(n *big.Rat) string { return exact.Decimal(cmp.Or(n, new(big.Rat))) }
	m := rankingModel{Workload: in.Workload.ID, Gates: in.Evidence.GateIDs()}
	for _, w := range in.Workloads {
		each := modelWorkload{ID: w.ID, Bonus: decimal(w.FitBonus)}
		for _, gate := range m.Gates {
			each.Weights, each.Minimum = append(each.Weights, decimal(w.Weights[gate])), append(each.Minimum, decimal(w.Minimum[gate]))
		}
		m.Workloads = append(m.Workloads, each)
	}
	for _, c := range in.Evidence.Candidates {
		each := modelCandidate{ID: c.ID, Name: c.Name, Fits: append([]string{}, c.Fits...)}
		for _, cell := range c.Cells {
			each.Levels = append(each.Levels, decimal(cell.Level))
		}
		m.Candidates = append(m.Candidates, each)
	}
	return m
}
