package matrix

import (
	"fmt"
	"math/big"
)

// checkProducts compares each score with the product shown for it. If the products fit
// only the other way round, as in "2.00 (5)" or "3 × 4 = 12" with a weight of 3, it swaps them.
func (r *reader) checkProducts(g *grid, figures [][]figure) {
	forward, backward, factorFirst, factorLast := 0, 0, 0, 0
	g.eachShown(func(c *criterion, j int) {
		if isProductOf(c.shown[j], c.scores[j], c.value) {
			forward++
		}
		if isProductOf(c.scores[j], c.shown[j], c.value) {
			backward++
		}
	})
	for i, c := range g.criteria {
		for j, f := range figures[i] {
			if factor := r.valueOf(cell{text: f.factor}); factor != nil {
				factorLast += count([]*big.Rat{factor}, c.weighs(g))
				factorFirst += count([]*big.Rat{c.scores[j]}, c.weighs(g))
			}
		}
	}
	switch {
	case factorFirst > factorLast:
		r.note("In a multiplication, the weight comes first and the score second.")
		for i, c := range g.criteria {
			for j, f := range figures[i] {
				if factor := r.valueOf(cell{text: f.factor}); factor != nil {
					c.scores[j] = factor
				}
			}
		}
	case backward > forward:
		r.note("The score is the second number of each pair, and the first is score × weight.")
		g.eachShown(func(c *criterion, j int) { c.scores[j], c.shown[j] = c.shown[j], c.scores[j] })
	}
	var wrong []string
	all := 0
	g.eachShown(func(c *criterion, j int) {
		if all++; !isProductOf(c.shown[j], c.scores[j], c.value) {
			wrong = append(wrong, fmt.Sprintf("%s on %s (line %d)", g.candidates[j], c.name, c.cells[j].line))
			c.shown[j] = nil
		}
	})
	if len(wrong) > 0 {
		r.note("The number beside the score is not score × weight for %s; the score is used.", some(wrong))
	} else if all > 0 {
		r.note("Each score × weight that is shown is right.")
	}
}

// weighs returns a test of whether a number is the criterion's weight.
func (c criterion) weighs(g *grid) func(*big.Rat) bool {
	return func(x *big.Rat) bool { return x.Cmp(c.value) == 0 || x.Cmp(mul(c.value, g.unit)) == 0 }
}

func (g *grid) eachShown(visit func(c *criterion, j int)) {
	for i := range g.criteria {
		for j, shown := range g.criteria[i].shown {
			if shown != nil {
				visit(&g.criteria[i], j)
			}
		}
	}
}
