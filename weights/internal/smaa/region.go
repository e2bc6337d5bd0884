package smaa

import (
	"math/big"
	"slices"
)

// A region is the set of allowed weightings. It leaves out the gates that are
// held at zero, so that it has a volume; its other fields count only the rest.
type region struct {
	gates        []int      // each remaining gate's column in the problem
	low, high    []*big.Rat // bounds, tightened by the preferences
	prefer       []Preference
	above, below [][]int // the gates that must weigh more, or less, than each gate, and itself
	free         bool    // every weighting is allowed
}

func newRegion(p Problem, gates int) (region, error) {
	r := region{free: p.Low == nil && len(p.Prefer) == 0}
	if p.Low == nil {
		// Any bound above 1 will do; 1 itself would leave a lone gate no room.
		p.Low, p.High = zeros(gates), slices.Repeat([]*big.Rat{big.NewRat(2, 1)}, gates)
	}
	for g := range gates {
		if p.High[g].Sign() > 0 {
			r.gates = append(r.gates, g)
			r.low, r.high = append(r.low, p.Low[g]), append(r.high, p.High[g])
		}
	}
	for _, pref := range p.Prefer {
		more, less := slices.Index(r.gates, pref.More), slices.Index(r.gates, pref.Less)
		if more < 0 {
			return region{}, ErrNoWeightings
		}
		if less >= 0 {
			r.prefer = append(r.prefer, Preference{more, less})
		}
	}
	slices.SortFunc(r.prefer, func(a, b Preference) int { return (a.More-b.More)*gates + a.Less - b.Less })
	r.prefer = slices.Compact(r.prefer)
	r.followPreferences()
	if !r.hasRoom() {
		return region{}, ErrNoWeightings
	}
	return r, nil
}

// followPreferences fills in above and below, and passes the bounds along them.
func (r *region) followPreferences() {
	n := len(r.gates)
	lighter := make([][]int, n)
	for _, p := range r.prefer {
		lighter[p.More] = append(lighter[p.More], p.Less)
	}
	r.above, r.below = make([][]int, n), make([][]int, n)
	for g := range n {
		reached, seen := []int{g}, map[int]bool{g: true}
		for i := 0; i < len(reached); i++ {
			for _, next := range lighter[reached[i]] {
				if !seen[next] {
					seen[next], reached = true, append(reached, next)
				}
			}
		}
		r.below[g] = reached
		for _, less := range reached {
			r.above[less] = append(r.above[less], g)
			if r.low[less].Cmp(r.low[g]) > 0 {
				r.low[g] = r.low[less]
			}
			if r.high[g].Cmp(r.high[less]) < 0 {
				r.high[less] = r.high[g]
			}
		}
	}
}

// hasRoom reports whether the region has an interior. The tightened bounds
// respect the preferences, and so does the line between them, so no linear
// program is needed.
func (r *region) hasRoom() bool {
	for _, p := range r.prefer {
		if slices.Contains(r.below[p.Less], p.More) {
			return false
		}
	}
	for g := range r.gates {
		if r.low[g].Cmp(r.high[g]) >= 0 {
			return false
		}
	}
	one := big.NewRat(1, 1)
	return sum(r.low).Cmp(one) < 0 && sum(r.high).Cmp(one) > 0
}

// halfSpaces gives the region as rows c with c·w ≥ 0. Since the weights add up
// to 1, the bound w[g] ≥ low is w[g] - low·Σw ≥ 0.
func (r *region) halfSpaces() [][]*big.Rat {
	n, one := len(r.gates), big.NewRat(1, 1)
	var rows [][]*big.Rat
	for g := range n {
		low := slices.Repeat([]*big.Rat{new(big.Rat).Neg(r.low[g])}, n)
		low[g] = new(big.Rat).Sub(one, r.low[g])
		high := slices.Repeat([]*big.Rat{r.high[g]}, n)
		high[g] = new(big.Rat).Sub(r.high[g], one)
		rows = append(rows, low, high)
	}
	for _, p := range r.prefer {
		row := zeros(n)
		row[p.More].SetInt64(1)
		row[p.Less].SetInt64(-1)
		rows = append(rows, row)
	}
	return rows
}
