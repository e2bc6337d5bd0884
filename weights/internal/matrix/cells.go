package matrix

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/exact"
)

// figureValue is the number that a figure stands for.
func (r *reader) figureValue(f figure, c cell) (*big.Rat, error) {
	switch {
	case f.number != "":
		value, _, err := r.number(f.number, c.line)
		return value, err
	case f.stars != nil:
		return f.stars, nil
	case r.values[f.mark] != nil:
		return r.values[f.mark], nil
	}
	return nil, refuse(c.line, "give it one with "+flag("value", f.mark+"=N"), "%s has no value as a number", quote(c.text))
}

// readCells turns the criteria's cells into scores.
func (r *reader) readCells(g *grid) error {
	figures, err := r.parseCells(g)
	if err != nil {
		return err
	}
	var missing []string
	for i := range g.criteria {
		c := &g.criteria[i]
		n := len(c.cells)
		c.scores, c.shown, c.notes = make([]*big.Rat, n), make([]*big.Rat, n), make([]string, n)
		for j, f := range figures[i] {
			if f == (figure{}) {
				missing = append(missing, g.candidates[j]+" on "+c.name)
				continue
			}
			if c.scores[j], err = r.figureValue(f, c.cells[j]); err != nil {
				return err
			}
			c.notes[j], c.shown[j] = f.remark, r.valueOf(c.products[j])
			if f.aside != "" {
				c.shown[j] = r.valueOf(cell{text: f.aside})
			}
		}
	}
	if len(missing) > 0 {
		r.note("No score, which counts as 0: %s.", some(missing))
	}
	r.checkProducts(g, figures)
	if err := r.findHiddenWeights(g); err != nil {
		return err
	}
	g.applied = r.Cells == "weighted" || g.points && r.Cells == ""
	return r.findTop(g, figures)
}

// parseCells takes the cells apart, leaving the zero figure for an empty one, and gives the marks their values.
func (r *reader) parseCells(g *grid) ([][]figure, error) {
	// In a Pugh matrix, a dash is a score.
	pugh := slices.ContainsFunc(g.criteria, func(c criterion) bool {
		return slices.ContainsFunc(c.cells, func(c cell) bool { return c.text == "+" || c.text == "++" })
	})
	figures, marks, numeric := make([][]figure, len(g.criteria)), map[string]cell{}, false
	for i, c := range g.criteria {
		figures[i] = make([]figure, len(c.cells))
		for j, cell := range c.cells {
			if r.isMissing(cell) && (!pugh || markKey(cell.text) != "-") {
				continue
			}
			f, ok := r.parse(cell.text)
			if !ok {
				next := "correct it, give it a number with " + flag("value", cell.text+"=N") + ", or leave out its row or column with --ignore"
				return nil, refuse(cell.line, next, "cannot read %s as the score of %s on %s", quote(cell.text), g.candidates[j], c.name)
			}
			if _, seen := marks[f.mark]; !seen && f.mark != "" {
				marks[f.mark] = cell
			}
			if f.stars != nil {
				r.note("Stars are counted.")
			}
			figures[i][j], numeric = f, numeric || f.mark == "" && f.number != "0"
		}
	}
	return figures, r.valueMarks(marks, numeric, pugh)
}

// valueMarks gives marks their usual values where they have any. A cross is 0 on every scale,
// but among numbers a tick could be 1 or full marks.
func (r *reader) valueMarks(marks map[string]cell, numeric, pugh bool) error {
	names := slices.Sorted(maps.Keys(marks))
	partial := slices.ContainsFunc(names, func(m string) bool { return among(m, partMarks) })
	usual := !numeric && !slices.ContainsFunc(names, func(m string) bool { _, given := r.values[m]; return given && !among(m, noMarks) })
	var read, unknown []string
	for _, mark := range names {
		value, given := r.values[mark]
		origin := ""
		switch {
		case r.fromLegend[mark]:
			origin = " (from the legend)"
		case given:
		case among(mark, noMarks):
			value = new(big.Rat)
		case usual && pugh && among(mark, pughMarks):
			value = big.NewRat(int64(strings.Count(mark, "+")-strings.Count(mark, "-")), 1)
		case usual && !pugh && among(mark, yesMarks) && partial:
			value = big.NewRat(2, 1)
		case usual && !pugh && among(mark, yesMarks, partMarks):
			value = big.NewRat(1, 1)
		}
		if value == nil {
			unknown = append(unknown, mark)
			continue
		}
		if !given && !numeric {
			r.assumed = append(r.assumed, mark)
		}
		r.values[mark], read = value, append(read, fmt.Sprintf("%s = %s%s", mark, exact.Decimal(value), origin))
	}
	if len(unknown) > 0 {
		return refuse(marks[unknown[0]].line, "say with "+valueFlags(unknown), "the table does not say what number to put for %s", some(unknown))
	}
	if len(read) > 0 {
		r.note("Marks: %s. --value changes them.", some(read))
	}
	return nil
}

func valueFlags(marks []string) string {
	var flags []string
	for _, mark := range marks[:min(len(marks), 8)] {
		flags = append(flags, flag("value", mark+"=N"))
	}
	return strings.Join(flags, " ")
}

// findHiddenWeights refuses a table in which weights or totals, under a label
// that is not known for them, would pass for a candidate or a criterion.
func (r *reader) findHiddenWeights(g *grid) error {
	n := len(g.criteria)
	if last := g.criteria[n-1]; n > 2 && len(g.statements) == 0 && r.Totals != "none" && g.sumsTheRest(last) {
		return refuse(last.label.line, "say so with "+flag("total", last.name)+", or that there are none with --totals none",
			"%s equals the sum of the criteria before it, so it may hold the totals", quote(last.name))
	}
	if g.weighted() || r.Weights != "" || len(g.candidates) < 2 || n < 2 {
		return nil
	}
	whole := func(scores []*big.Rat) bool {
		total := sum(scores)
		return total.Cmp(big.NewRat(1, 1)) == 0 && !slices.ContainsFunc(scores, func(s *big.Rat) bool { return s != nil && s.Cmp(total) == 0 }) ||
			total.Cmp(hundred()) == 0
	}
	untotalled := slices.ContainsFunc(g.statements, func(s statement) bool {
		return r.isMissing(s.cells[0]) && !slices.ContainsFunc(s.cells[1:], r.isMissing)
	})
	if untotalled || whole(g.column(0)) && !whole(g.column(1)) {
		return refuse(g.line, "say so with "+flag("weights", g.candidates[0])+", or that there are none with --weights none",
			"%s looks more like the weights than a candidate", quote(g.candidates[0]))
	}
	return nil
}

// sumsTheRest reports whether the last criterion is, for every candidate, the weighted sum of the others.
func (g *grid) sumsTheRest(last criterion) bool {
	large := false
	for j, score := range last.scores {
		if score == nil || score.Cmp(g.total(j, 0, len(g.criteria)-1, false)) != 0 {
			return false
		}
		large = large || score.Cmp(big.NewRat(5, 1)) > 0 || !score.IsInt()
	}
	return large
}

func (g *grid) column(candidate int) []*big.Rat {
	var scores []*big.Rat
	for _, c := range g.criteria {
		scores = append(scores, c.scores[candidate])
	}
	return scores
}

// sum skips what is missing.
func sum(values []*big.Rat) *big.Rat {
	total := new(big.Rat)
	for _, v := range values {
		if v != nil {
			total.Add(total, v)
		}
	}
	return total
}
