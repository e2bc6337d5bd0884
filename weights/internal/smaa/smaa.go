// Package smaa computes rank acceptability and central weights (SMAA-2) for a
// weighted sum: over all weightings, taken as equally likely, how often does
// each candidate come in each place, and what is its typical winning weighting?
//
// Small problems are solved exactly, from the rational volumes of polytopes.
// The rest are sampled, with the same result on any number of cores.
package smaa

import (
	"context"
	"errors"
	"math/big"
	"slices"
)

// Problem is a ranking by weighted sum, with weights that add up to 1.
type Problem struct {
	// Levels has a row for each candidate and a column for each gate. Points
	// that do not depend on the weights are added to every level of their row.
	Levels [][]*big.Rat
	// Low and High bound each weight. Both are nil, or both are full.
	Low, High []*big.Rat
	// Prefer orders pairs of weights.
	Prefer []Preference
}

// Preference says that gate More weighs more than gate Less.
type Preference struct{ More, Less int }

// Sampling says how to estimate a problem that is too large to solve exactly.
type Sampling struct {
	Samples int
	Seed    uint64
	// Progress, if set, is told of each further number of samples done. It is
	// called from several goroutines.
	Progress func(samples int)
}

// Result holds a Share for each row of the problem.
type Result struct {
	Shares []Share
	Exact  bool
	// Margin is the half-width of a 95% interval that is wide enough for any one share.
	Margin float64
}

// Share is how one candidate fares over all weightings.
type Share struct {
	// Ranks[r] is the share of weightings that put it in place r+1. Candidates
	// that always tie split the places that they cover.
	Ranks []float64
	// Central is the mean of the weightings that put it first, or nil if none did.
	Central []float64
	// ExactRanks and ExactCentral are the same as fractions, in an exact result.
	ExactRanks, ExactCentral []*big.Rat
}

// ErrNoWeightings means that the constraints leave the weights no room.
var ErrNoWeightings = errors.New("no weighting satisfies the constraints")

// Analyse solves p exactly where that is cheap, which it always is up to four
// candidates by four gates, and samples it otherwise.
func Analyse(ctx context.Context, p Problem, s Sampling) (Result, error) {
	return analyse(p, func(f field, r region) (Result, error) {
		if result, ok := solve(f, r); ok {
			return result, nil
		}
		return sample(ctx, f, r, s)
	})
}

// analyse hands a method the reduced problem, and restores the rows and gates of p.
func analyse(p Problem, method func(field, region) (Result, error)) (Result, error) {
	if len(p.Levels) == 0 {
		return Result{Exact: true}, nil
	}
	gates := len(p.Levels[0])
	r, err := newRegion(p, gates)
	if err != nil {
		return Result{}, err
	}
	f := newField(p.Levels, r.gates)
	result, err := method(f, r)
	if err != nil {
		return Result{}, err
	}
	shares := make([]Share, len(p.Levels))
	for i, group := range f {
		share := result.Shares[i]
		share.Central = scatter(share.Central, r.gates, gates, 0)
		share.ExactCentral = scatter(share.ExactCentral, r.gates, gates, new(big.Rat))
		for _, row := range group.members {
			shares[row] = share
		}
	}
	result.Shares = shares
	return result, nil
}

// scatter puts values at the given places in a slice of n zeros.
func scatter[T any](values []T, places []int, n int, zero T) []T {
	if values == nil {
		return nil
	}
	all := slices.Repeat([]T{zero}, n)
	for i, place := range places {
		all[place] = values[i]
	}
	return all
}

// A group is the candidates that have the same levels. They tie under every
// weighting; any other two tie only on a boundary, which has no volume.
type group struct {
	levels  []*big.Rat
	members []int
}

// A field is the distinct rows in descending lexicographic order, so a group
// comes before any that it dominates, and the order of the input is forgotten.
type field []group

func newField(levels [][]*big.Rat, gates []int) field {
	rows := make(field, len(levels))
	for i, row := range levels {
		rows[i].members = []int{i}
		for _, g := range gates {
			rows[i].levels = append(rows[i].levels, row[g])
		}
	}
	compare := func(a, b group) int { return slices.CompareFunc(b.levels, a.levels, (*big.Rat).Cmp) }
	slices.SortFunc(rows, compare)
	var f field
	for _, row := range rows {
		if last := len(f) - 1; last >= 0 && compare(f[last], row) == 0 {
			f[last].members = append(f[last].members, row.members...)
		} else {
			f = append(f, row)
		}
	}
	return f
}

func (f field) candidates() int {
	n := 0
	for _, g := range f {
		n += len(g.members)
	}
	return n
}

func floats(values []*big.Rat) []float64 {
	var out []float64
	for _, v := range values {
		x, _ := v.Float64()
		out = append(out, x)
	}
	return out
}

func zeros(n int) []*big.Rat {
	out := make([]*big.Rat, n)
	for i := range out {
		out[i] = new(big.Rat)
	}
	return out
}

func sum(values []*big.Rat) *big.Rat {
	total := new(big.Rat)
	for _, v := range values {
		total.Add(total, v)
	}
	return total
}
