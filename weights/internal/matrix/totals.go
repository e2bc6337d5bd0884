package matrix

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/exact"
)

// A claim is a statement read as numbers.
type claim struct {
	statement
	stated  []*big.Rat // by candidate; nil where there is none
	places  []int
	lines   []int
	percent bool
}

// A verdict is a claim beside the formula that fits it best.
type verdict struct {
	claim
	formula
	agrees []bool
	fits   bool // the formula is right for some candidate, or near enough for all to be the one meant
}

// checkTotals recomputes every stated total. The main one goes with the candidates.
func (r *reader) checkTotals(g *grid) (*Matrix, error) {
	claims, err := r.claims(g)
	if err != nil {
		return nil, err
	}
	main := -1
	verdicts := make([]verdict, len(claims))
	for i, c := range claims {
		verdicts[i] = r.judge(g, c, "")
		aside := c.partial || g.weighted() && mentions(c.name, plainWords)
		if !aside && (main < 0 || r.standing(verdicts[i]) > r.standing(verdicts[main])) {
			main = i
		}
	}
	none := claim{statement: statement{to: len(g.criteria)}, stated: make([]*big.Rat, len(g.candidates))}
	none.lines = make([]int, len(g.candidates))
	v := r.judge(g, none, r.Totals)
	if main >= 0 {
		if v, err = r.judgeMain(g, claims[main]); err != nil {
			return nil, err
		}
		r.note("The stated totals (%s) are checked as %s.", quote(cmp.Or(v.name, "no label")), v.words)
	} else {
		r.note("No table states totals; those shown are %s.", v.words)
	}
	if v.top != nil && main >= 0 && !g.topKnown {
		g.top = v.top
	}
	m := &Matrix{Formula: v.kind}
	for j, name := range g.candidates {
		m.Candidates = append(m.Candidates, Candidate{
			Name: name, Stated: v.stated[j], Line: v.lines[j], Recomputed: v.values[j], Agrees: v.agrees[j],
		})
	}
	for i, other := range verdicts {
		if i != main {
			r.checkFurther(m, g, other)
		}
	}
	return m, nil
}

// standing ranks the claims for the place of main total. Among equals the first has it.
func (r *reader) standing(v verdict) int {
	switch {
	case r.Total != "" && key(v.name) == key(r.Total):
		return 4
	case mentions(v.name, weightedWords) && v.fits:
		return 3
	case v.plain:
		return 0
	case !v.fits:
		return 1
	}
	return 2
}

// checkFurther records what is wrong with a subtotal, or with a total other than the main one.
func (r *reader) checkFurther(m *Matrix, g *grid, v verdict) {
	if !v.fits {
		m.Unchecked = append(m.Unchecked, fmt.Sprintf("Could not tell how %s (line %d) was worked out; %s leaves it out.",
			quote(v.name), slices.Max(v.lines), flag("ignore", v.name)))
		return
	}
	if v.plain && mentions(v.name, weightedWords) {
		v = g.withWeights(v)
	}
	r.note("Also checked: %s (line %d), as %s.", quote(v.name), slices.Max(v.lines), v.words)
	for j, agrees := range v.agrees {
		if !agrees {
			m.Slips = append(m.Slips, Slip{v.name, g.candidates[j], v.lines[j], v.stated[j], v.values[j]})
		}
	}
}

// claims reads the statements. One row may hold several: "41 (91%)", or totals under both scores and products.
func (r *reader) claims(g *grid) ([]claim, error) {
	var claims []claim
	for _, s := range g.statements {
		asides := make([]cell, len(s.cells))
		for j, c := range s.cells {
			if f, ok := r.parse(c.text); ok && strings.HasSuffix(f.aside, "%") {
				asides[j] = cell{text: f.aside, line: c.line}
			}
		}
		for _, cells := range [][]cell{s.products, s.cells, asides} {
			if count(cells, r.isMissing) == len(cells) || r.Totals == "none" {
				continue
			}
			c, err := r.readClaim(s, cells)
			if err != nil {
				return nil, err
			}
			claims = append(claims, c)
		}
	}
	return claims, nil
}

func (r *reader) readClaim(s statement, cells []cell) (claim, error) {
	n := len(cells)
	c := claim{statement: s, stated: make([]*big.Rat, n), places: make([]int, n), lines: make([]int, n)}
	for j, cell := range cells {
		if r.isMissing(cell) {
			continue
		}
		f, ok := r.parse(cell.text)
		if working := strings.LastIndex(cell.text, "="); working > 0 && (!ok || f.remark == "") { // "12 + 2 = 14"
			f, ok = r.parse(strings.TrimSpace(cell.text[working+1:]))
		}
		if ok && f.stars != nil {
			f.number = exact.Decimal(f.stars)
		}
		if !ok || f.number == "" {
			return c, refuse(cell.line, "write it as a number, or leave the totals out with "+flag("ignore", s.name),
				"cannot read the total %s", quote(cell.text))
		}
		var err error
		if c.stated[j], c.places[j], err = r.number(f.number, cell.line); err != nil {
			return c, err
		}
		c.lines[j], c.percent = cell.line, c.percent || f.percent
	}
	// Beside 3.65, a 4 has lost its zeros; it is not 4.4 rounded.
	least := min(slices.Max(c.places), 1)
	for j := range c.places {
		c.places[j] = max(c.places[j], least)
	}
	return c, nil
}

// judgeMain is judge for the total that must be understood.
func (r *reader) judgeMain(g *grid, c claim) (verdict, error) {
	v := r.judge(g, c, r.Totals)
	line, right := slices.Max(c.lines), !slices.Contains(v.agrees, false)
	switch {
	case len(r.assumed) > 0 && !right:
		return v, refuse(line, "give their values with "+valueFlags(r.assumed), "the totals do not follow from the usual values of the marks")
	case v.plain:
		if r.Cells == "" && g.mayIncludeWeights() {
			return v, refuse(line, "use --cells weighted if the cells already include their weights, or --cells scores if the totals forgot them",
				"the totals add up the cells without their weights")
		}
		r.note("The stated totals leave out the weights: they match %s.", v.words)
		return g.withWeights(v), nil
	case !v.fits && r.Totals == "":
		return v, refuse(line, "say which they are with --totals sum, --totals average or --totals percent",
			"the stated totals are far from the sum, the average and the percentage alike")
	}
	return v, nil
}

// withWeights judges a claim that left out the weights by the same kind of formula with them.
func (g *grid) withWeights(v verdict) verdict {
	weighted := g.formulas(v.statement, false)
	return g.compare(v.claim, weighted[max(0, slices.IndexFunc(weighted, func(f formula) bool { return f.kind == v.kind }))])
}

// mayIncludeWeights reports whether the cells could be points out of their weights, or whole scores times them.
func (g *grid) mayIncludeWeights() bool {
	points, large, multiples := true, false, true
	for _, c := range g.criteria {
		for _, s := range c.scores {
			if s != nil && c.value.Sign() > 0 {
				most := mul(c.value, g.unit)
				points, large = points && s.Cmp(most) <= 0, large || mul(s, big.NewRat(2, 1)).Cmp(most) > 0
				multiples = multiples && quo(mul(s, big.NewRat(2, 1)), c.value).IsInt()
			}
		}
	}
	return points && large || multiples
}

// judge finds the one formula that most candidates agree with; failing any, the nearest.
func (r *reader) judge(g *grid, c claim, kind string) verdict {
	formulas := g.formulas(c.statement, false)
	if g.weighted() && !g.applied {
		if plain := g.formulas(c.statement, true); mentions(c.name, plainWords) {
			formulas = plain
		} else {
			formulas = append(formulas, plain...)
		}
	}
	hint := ""
	if mentions(c.name, averageWords) {
		hint = "average"
	} else if c.percent && g.top.Cmp(hundred()) != 0 {
		hint = "percent"
	}
	if only := cmp.Or(kind, hint); slices.ContainsFunc(formulas, func(f formula) bool { return f.kind == only }) {
		formulas = slices.DeleteFunc(formulas, func(f formula) bool { return f.kind != only })
	}
	var best verdict
	stated, most, least := count(c.stated, func(s *big.Rat) bool { return s != nil }), -1, math.Inf(1)
	for _, f := range formulas {
		v := g.compare(c, f)
		right := count(v.agrees, func(a bool) bool { return a }) - (len(v.agrees) - stated)
		gap := v.gap()
		// One total that happens to match a rare formula is a coincidence; most must.
		if f.rare && best.agrees != nil && right < stated && (right < 2 || 2*right <= stated) {
			continue
		}
		if right > most || right == most && right < stated && gap < least {
			best, most, least = v, right, gap
		}
	}
	const near = 0.2
	best.fits = most > 0 || least <= near || hint != "" && !c.partial
	return best
}

func (g *grid) compare(c claim, f formula) verdict {
	v := verdict{claim: c, formula: f, agrees: make([]bool, len(c.stated))}
	for j, stated := range c.stated {
		v.agrees[j] = stated == nil || roundsTo(f.values[j], stated, c.places[j]) ||
			f.kind == "sum" && !f.plain && g.addsUpShown(c, j)
	}
	return v
}

// addsUpShown reports whether a total is the sum of the products shown, each rightly rounded.
func (g *grid) addsUpShown(c claim, candidate int) bool {
	total := new(big.Rat)
	for _, criterion := range g.criteria[c.from:c.to] {
		if criterion.shown[candidate] == nil {
			return false
		}
		total.Add(total, criterion.shown[candidate])
	}
	return total.Cmp(c.stated[candidate]) == 0
}

// gap is the mean relative distance of the stated totals from the formula's.
func (v verdict) gap() float64 {
	total, n := 0.0, 0.0
	for j, s := range v.stated {
		if s != nil {
			stated, _ := s.Float64()
			value, _ := v.values[j].Float64()
			total, n = total+math.Abs(stated-value)/max(math.Abs(stated), math.Abs(value), 1e-9), n+1
		}
	}
	return total / max(n, 1)
}
