package matrix

import (
	"fmt"
	"math/big"
	"slices"

	"fitproof.example/fitproof/internal/exact"
)

// A formula is one way in which people total a matrix, with its result for each candidate.
type formula struct {
	kind   string // as --totals names it
	words  string
	values []*big.Rat
	top    *big.Rat // the top of the scale that it implies, if any
	plain  bool     // it ignores the weights
	rare   bool
}

// total is a candidate's sum over some criteria, with or without their weights.
func (g *grid) total(candidate, from, to int, plain bool) *big.Rat {
	total, term := new(big.Rat), new(big.Rat)
	for _, c := range g.criteria[from:to] {
		if s := c.scores[candidate]; s != nil && plain {
			total.Add(total, s)
		} else if s != nil {
			total.Add(total, term.Mul(s, c.value))
		}
	}
	return total
}

// formulas lists the ways to total the criteria of a statement, likeliest first.
func (g *grid) formulas(s statement, plain bool) []formula {
	one, n := big.NewRat(1, 1), big.NewRat(int64(s.to-s.from), 1)
	weight, adjective := g.weight(s.from, s.to), "weighted "
	if plain {
		weight = n
	}
	if plain || !g.weighted() {
		adjective = "plain "
	}
	sums := make([]*big.Rat, len(g.candidates))
	for j := range sums {
		sums[j] = g.total(j, s.from, s.to, plain)
	}
	var all []formula
	add := func(f formula, factor, divisor *big.Rat) {
		if divisor.Sign() <= 0 {
			return
		}
		f.plain, f.rare = plain, f.rare || plain
		for _, total := range sums {
			f.values = append(f.values, quo(mul(total, factor), divisor))
		}
		all = append(all, f)
	}
	add(formula{kind: "sum", words: "the " + adjective + "sum"}, one, one)
	average := fmt.Sprintf("the %saverage (the sum divided by %s)", adjective, exact.Rounded(weight, 6))
	add(formula{kind: "average", words: average}, one, weight)
	if !plain && g.unit.Cmp(one) != 0 {
		add(formula{kind: "sum", words: "the weighted sum, with the weights as whole numbers"}, g.unit, one)
	}
	if !plain && g.weighted() {
		add(formula{kind: "average", words: "the weighted sum divided by the number of criteria", rare: true}, one, n)
	}
	if f, ok := g.averageOfFilled(s, sums, plain); ok {
		all = append(all, f)
	}
	tops := []*big.Rat{g.top}
	if _, high := g.bounds(); !g.topKnown {
		tops = append(tops, slices.DeleteFunc(append(usualTops(), big.NewRat(4, 1)), func(top *big.Rat) bool {
			return top.Cmp(high) < 0 || top.Cmp(mul(high, big.NewRat(5, 2))) > 0
		})...)
	}
	for i, top := range tops {
		most := mul(weight, top)
		of := fmt.Sprintf(" of the most that a candidate could get (%s)", exact.Rounded(most, 6))
		add(formula{kind: "percent", words: "a percentage" + of, top: top, rare: i > 0}, hundred(), most)
		add(formula{kind: "percent", words: "a fraction" + of, top: top, rare: i > 0}, one, most)
	}
	for _, scale := range []int64{5, 10} {
		words := fmt.Sprintf("the %saverage, put on a scale to %d", adjective, scale)
		add(formula{kind: "average", words: words, rare: true}, big.NewRat(scale, 1), mul(weight, g.top))
	}
	add(formula{kind: "percent", words: "a percentage of the best total", rare: true}, hundred(), slices.MaxFunc(sums, (*big.Rat).Cmp))
	return all
}

// averageOfFilled is what a spreadsheet's AVERAGE gives, if some cells are empty.
func (g *grid) averageOfFilled(s statement, sums []*big.Rat, plain bool) (formula, bool) {
	f := formula{kind: "average", plain: plain,
		words: "the average of the cells that are filled; other commands count an empty cell as 0, and may rank differently"}
	gaps := false
	for j, total := range sums {
		weight := new(big.Rat)
		for _, c := range g.criteria[s.from:s.to] {
			switch {
			case c.scores[j] == nil:
				gaps = true
			case plain:
				weight.Add(weight, big.NewRat(1, 1))
			default:
				weight.Add(weight, c.value)
			}
		}
		if weight.Sign() == 0 {
			return f, false
		}
		f.values = append(f.values, quo(total, weight))
	}
	return f, gaps
}
