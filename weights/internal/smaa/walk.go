package smaa

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

// burnIn is how many sweeps a walk takes to forget where it started.
const burnIn = 500

// A walk draws weightings from a constrained region by hit-and-run: choose a
// direction without regard to the position, then move to a uniform point of the
// chord along it. That leaves the uniform distribution unchanged however small
// the region is, where rejection would never hit a full order of 20 gates.
//
// A direction moves weight from one block of gates to another. A block is one
// gate, or a gate with all that are ordered above it, or below it; without the
// latter, a long order could only creep.
type walk struct {
	random           *rand.Rand
	at, low, high    []float64
	heavier, lighter [][]int // each gate's neighbours among the preferences
	blocks           [][]int // by the room that their first gate has
	direction        []float64
}

func newWalk(r region, random *rand.Rand) *walk {
	n := len(r.gates)
	w := &walk{
		random: random, low: floats(r.low), high: floats(r.high),
		heavier: make([][]int, n), lighter: make([][]int, n), direction: make([]float64, n),
	}
	for _, p := range r.prefer {
		w.heavier[p.Less] = append(w.heavier[p.Less], p.More)
		w.lighter[p.More] = append(w.lighter[p.More], p.Less)
	}
	lows := sum(r.low)
	along := new(big.Rat).Sub(big.NewRat(1, 1), lows)
	t, _ := along.Quo(along, new(big.Rat).Sub(sum(r.high), lows)).Float64()
	for g := range n {
		w.at = append(w.at, w.low[g]+t*(w.high[g]-w.low[g]))
		w.blocks = append(w.blocks, []int{g})
		for _, block := range [][]int{r.above[g], r.below[g]} {
			if len(block) > 1 {
				w.blocks = append(w.blocks, block)
			}
		}
	}
	slices.SortStableFunc(w.blocks, func(a, b []int) int {
		return cmp.Compare(w.high[a[0]]-w.low[a[0]], w.high[b[0]]-w.low[b[0]])
	})
	for range burnIn {
		w.sweep()
	}
	return w
}

func (w *walk) draw(weights []lanes) {
	for k := range batch {
		w.sweep()
		for g, weight := range w.at {
			weights[g][k] = weight
		}
	}
}

// sweep takes a step for each gate.
func (w *walk) sweep() {
	count := len(w.blocks)
	if count < 2 {
		return
	}
	for step := range w.at {
		from := w.random.IntN(count)
		// A gate with much room can only use it against another such gate, so
		// every other step pairs neighbours.
		to := (from + 1) % count
		if step%2 == 0 {
			to = (to + w.random.IntN(count-1)) % count
		}
		w.step(w.blocks[from], w.blocks[to])
	}
}

func (w *walk) step(from, to []int) {
	for _, g := range from {
		w.direction[g] -= float64(len(to))
	}
	for _, g := range to {
		w.direction[g] += float64(len(from))
	}
	c := chord{math.Inf(-1), math.Inf(1)}
	w.limit(&c, from)
	w.limit(&c, to)
	t := 0.0
	// Two equal blocks give no direction, and rounding can close a chord at a corner.
	if c.start < c.end && !math.IsInf(c.end, 1) {
		t = c.start + w.random.Float64()*(c.end-c.start)
	}
	for _, block := range [2][]int{from, to} {
		for _, g := range block {
			w.at[g] = max(0, w.at[g]+t*w.direction[g])
			w.direction[g] = 0
		}
	}
}

// limit shortens a chord by every constraint on the gates of a block.
func (w *walk) limit(c *chord, block []int) {
	for _, g := range block {
		at, d := w.at[g], w.direction[g]
		c.keep(at-w.low[g], d)
		c.keep(w.high[g]-at, -d)
		for _, more := range w.heavier[g] {
			c.keep(w.at[more]-at, w.direction[more]-d)
		}
		for _, less := range w.lighter[g] {
			c.keep(at-w.at[less], d-w.direction[less])
		}
	}
}

// A chord is the multiples t of a direction that stay inside the region.
type chord struct{ start, end float64 }

// keep narrows the chord to where slack + rate·t ≥ 0.
func (c *chord) keep(slack, rate float64) {
	if rate > 0 {
		c.start = max(c.start, -slack/rate)
	} else if rate < 0 {
		c.end = min(c.end, -slack/rate)
	}
}
