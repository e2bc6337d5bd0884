package matrix

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/exact"
)

// valueOf is the number in a cell, with 40% as 0.4, or nil. It serves to recognise a
// layout; the cells that count are read again with errors.
func (r *reader) valueOf(c cell) *big.Rat {
	f, ok := r.parse(bareWeight(c.text))
	if !ok {
		return nil
	}
	value, err := r.figureValue(f, c)
	if err != nil {
		return nil
	}
	if f.percent {
		return quo(value, hundred())
	}
	return value
}

func (r *reader) readWeights(g *grid) error {
	given := count(g.criteria, func(c criterion) bool { return c.weight.text != "" })
	inLabels := count(g.criteria, func(c criterion) bool { return c.inLabel && c.weight.text != "" })
	multipliers := count(g.criteria, func(c criterion) bool { return c.inLabel && strings.ContainsAny(c.weight.text, "xX×*") })
	switch {
	case given == 0:
		r.note("No weights are given, so each criterion weighs 1.")
	case multipliers == given && given < len(g.criteria):
		r.note("The weights are in the labels; a criterion with no multiplier weighs 1.")
	case inLabels == given:
		r.note("The weights are in the labels.")
	}
	percents, plain := false, false
	for i := range g.criteria {
		c := &g.criteria[i]
		if c.weight.text == "" && multipliers == given {
			c.value = big.NewRat(1, 1)
			continue
		}
		percent, err := r.readWeight(g, c)
		if err != nil {
			return err
		}
		if percents, plain = percents || percent, plain || !percent && c.value.Sign() != 0; percents && plain {
			return refuse(c.weight.line, "write them all one way", "some weights are percentages and others are not")
		}
	}
	total := g.weight(0, len(g.criteria))
	if total.Sign() == 0 {
		return refuse(g.line, "give a criterion a weight, or use --weights none", "every weight is 0")
	}
	if r.Weights == "" && len(g.statements) == 0 && g.mayRankCriteria() {
		return refuse(g.line, "use "+flag("weights", g.weightLabel)+" if a greater number weighs more, or else add a column of weights, or use --weights none",
			"%s may put the criteria in order, with 1 as the most important, and not weigh them", quote(g.weightLabel))
	}
	if percents || mentions(g.weightLabel, " % percent ") && total.Cmp(big.NewRat(2, 1)) > 0 {
		g.unit = hundred()
		for i := range g.criteria {
			g.criteria[i].value = quo(g.criteria[i].value, g.unit)
		}
	}
	return nil
}

// mayRankCriteria recognises priorities that count up from 1, down the table.
func (g *grid) mayRankCriteria() bool {
	weights := make([]*big.Rat, len(g.criteria))
	for i, c := range g.criteria {
		weights[i] = c.value
	}
	return !isPlainlyWeight(g.weightLabel) && mentions(g.weightLabel, " priority prio priorität ") && len(weights) > 1 &&
		slices.IsSortedFunc(weights, (*big.Rat).Cmp) && weights[0].Cmp(big.NewRat(1, 1)) == 0 && weights[len(weights)-1].Cmp(weights[0]) > 0
}

func (r *reader) readWeight(g *grid, c *criterion) (percent bool, err error) {
	if r.isMissing(c.weight) {
		next := "give it one, or use " + flag("total", c.name) + " if it holds the totals, or " + flag("ignore", c.name)
		if !slices.ContainsFunc(g.criteria, func(c criterion) bool { return c.weight.text != "" && !c.inLabel }) {
			next += ", or --weights none if the numbers in the other labels are not weights"
		}
		return false, refuse(c.label.line, next, "%s has scores but no weight", quote(c.name))
	}
	if _, valued := r.values[markKey(c.weight.text)]; !valued && madeOf(c.weight.text, " required mandatory ") {
		return false, refuse(c.weight.line, "leave it out with "+flag("ignore", c.name)+" and judge it apart, or give it a number and then a minimum in fitproof.toml",
			"%s is a knock-out, and has no weight", quote(c.name))
	}
	f, ok := r.parse(bareWeight(c.weight.text))
	if !ok {
		f.mark = markKey(c.weight.text)
	}
	if c.value, err = r.figureValue(f, c.weight); err != nil {
		return false, err
	}
	if c.value.Sign() < 0 {
		return false, refuse(c.weight.line, "turn the criterion round, so that more is better", "%s has a negative weight", quote(c.name))
	}
	if f.outOf != "" && f.number != "" {
		whole, _, err := r.number(f.outOf, c.weight.line)
		if err != nil || whole.Sign() <= 0 {
			return false, cmp.Or(err, refuse(c.weight.line, "write a number", "the weight %s divides by nothing", quote(c.weight.text)))
		}
		c.value, g.unit = quo(c.value, whole), whole
	}
	return f.percent, nil
}

// applyGroupWeights shares a group's weight out among its criteria, where theirs are shares of the group.
func (r *reader) applyGroupWeights(g *grid, groups []group) error {
	for i, head := range groups {
		weight, to := r.valueOf(head.weight), groupEnd(g, groups, i)
		below := g.weight(head.from, to)
		if weight == nil || to == head.from || weight.Cmp(below) == 0 || weight.Cmp(mul(below, g.unit)) == 0 || mul(weight, hundred()).Cmp(below) == 0 {
			continue
		}
		if below.Cmp(big.NewRat(1, 1)) != 0 && below.Cmp(hundred()) != 0 {
			return refuse(head.label.line, "correct the weights, or leave the group's row out with "+flag("ignore", head.name),
				"the group %s weighs %s, but its criteria add up to neither that nor 100%%", quote(head.name), head.weight.text)
		}
		for j := head.from; j < to; j++ {
			g.criteria[j].value = quo(mul(g.criteria[j].value, weight), below)
		}
		r.note("The weights within a group are shares of the group's weight, and were multiplied by it.")
	}
	total := g.weight(0, len(g.criteria))
	if g.unit.Cmp(hundred()) == 0 && total.Cmp(big.NewRat(1, 1)) != 0 {
		r.note("The weights add up to %s%%, not 100%%.", exact.Rounded(mul(total, g.unit), 4))
	}
	for _, s := range g.statements {
		stated := r.valueOf(s.weight)
		if !s.partial && stated != nil && stated.Cmp(total) != 0 && stated.Cmp(mul(total, g.unit)) != 0 && g.unit.Cmp(hundred()) != 0 {
			r.note("Line %d gives the weights' sum as %s, but they add up to %s.", s.weight.line, s.weight.text, exact.Rounded(total, 6))
		}
	}
	return nil
}

// weight is the sum of the weights of some criteria.
func (g *grid) weight(from, to int) *big.Rat {
	total := new(big.Rat)
	for _, c := range g.criteria[from:to] {
		total.Add(total, c.value)
	}
	return total
}

func hundred() *big.Rat          { return big.NewRat(100, 1) }
func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

// roundsTo reports whether value, rounded either way at a half, shows as stated.
func roundsTo(value, stated *big.Rat, places int) bool {
	// A spreadsheet's later digits are noise: 3.6000000000000005.
	const mostPlaces = 9
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(places, mostPlaces))), nil)
	gap := new(big.Rat).Sub(value, stated)
	return gap.Abs(gap).Mul(gap, new(big.Rat).SetInt(scale)).Cmp(big.NewRat(1, 2)) <= 0
}

// isProductOf allows for rounding, and for a weight of 40 or 40% used as 0.4 or as 40.
func isProductOf(product, score, weight *big.Rat) bool {
	places, _ := product.FloatPrec()
	full := mul(score, weight)
	return slices.ContainsFunc([]*big.Rat{full, mul(full, hundred()), quo(full, hundred())}, func(want *big.Rat) bool {
		return roundsTo(want, product, max(places, 1)) && (product.Sign() != 0 || full.Sign() == 0)
	})
}
