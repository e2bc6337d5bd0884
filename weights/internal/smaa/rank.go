package smaa

import (
	"cmp"
	"slices"
)

// batch is how many weightings are scored and ranked together. The assembly depends on it.
const batch = 32

type (
	lanes      [batch]float64 // a weight or a score under each weighting of a batch
	placeLanes [batch]int64   // how many candidates are ahead under each
)

// scorePortably sets out to the weighted sum of a row of levels.
//
// Each product is rounded before it is added (the conversions forbid fusing),
// so the sums equal the assembly's bit for bit. Rounding is monotonic, so equal
// rows get equal scores, and a dominated row never gets a higher one.
func scorePortably(out *lanes, levels []float64, weights []lanes) {
	weights = weights[:len(levels)]
	for k := 0; k <= batch-4; k += 4 {
		var a, b, c, d float64
		for g, level := range levels {
			w := &weights[g]
			a += float64(level * w[k])
			b += float64(level * w[k+1])
			c += float64(level * w[k+2])
			d += float64(level * w[k+3])
		}
		out[k], out[k+1], out[k+2], out[k+3] = a, b, c, d
	}
}

// A ranker turns scores into places. Equal scores are placed in row order.
type ranker struct {
	column  []float64
	buckets []int32 // each row's
	starts  []int32 // each bucket's, in order
	order   []entry
}

type entry struct {
	score float64
	row   int
}

func newRanker(rows int) *ranker {
	return &ranker{make([]float64, rows), make([]int32, rows), make([]int32, 4*rows+2), make([]entry, rows)}
}

func (r *ranker) rankBySorting(places []placeLanes, scores []lanes) {
	for k := range batch {
		for i := range scores {
			r.column[i] = scores[i][k]
		}
		r.distribute()
		r.finish()
		for place, e := range r.order {
			places[e.row][k] = int64(place)
		}
	}
}

// distribute nearly sorts the column into order, by a counting sort on the leading part of each score.
func (r *ranker) distribute() {
	low, high := r.column[0], r.column[0]
	for _, s := range r.column {
		if s < low {
			low = s
		}
		if s > high {
			high = s
		}
	}
	scale := float64(len(r.starts)-2) / max(high-low, 1e-300)
	clear(r.starts)
	for i, s := range r.column {
		r.buckets[i] = int32((high - s) * scale)
		r.starts[r.buckets[i]+1]++
	}
	total := int32(0)
	for b, count := range r.starts {
		total += count
		r.starts[b] = total
	}
	for i, b := range r.buckets {
		r.order[r.starts[b]] = entry{r.column[i], i}
		r.starts[b]++
	}
}

// finish sorts by insertion, unless an outlier has crowded the rest into a few buckets.
func (r *ranker) finish() {
	order, moves := r.order, 0
	for i := 1; i < len(order); i++ {
		e, j := order[i], i
		for ; j > 0 && order[j-1].score < e.score; j-- {
			order[j] = order[j-1]
		}
		order[j] = e
		if moves += i - j; moves > 16*len(order) {
			slices.SortFunc(order, func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), a.row-b.row) })
			return
		}
	}
}
