package smaa

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// The samples are divided among a fixed number of random streams, and the
	// tallies are whole numbers. So it does not matter which core runs which stream.
	streams = 64
	// weightUnit is a weight of 1 in a tally. 2^32 samples of it still fit in 64 bits.
	weightUnit = 1 << 31
	// maxTallies bounds the counters of all running streams together, and so the memory.
	maxTallies = 16 << 20
)

// sample estimates the shares from random weightings.
func sample(ctx context.Context, f field, r region, s Sampling) (Result, error) {
	levels := floatLevels(f)
	m, n := len(levels), len(r.gates)
	all := totals{places: make([]uint64, m*m), weights: make([]uint64, m*n)}
	if !r.free {
		all.squares = make([]uint64, m*m)
	}
	used := min(streams, s.Samples)
	var workers errgroup.Group
	workers.SetLimit(max(1, min(runtime.GOMAXPROCS(0), maxTallies/(m*m))))
	for stream := range used {
		workers.Go(func() error {
			random := rand.New(rand.NewPCG(s.Seed, 0x9e3779b97f4a7c15*uint64(stream+1)))
			draw := func(w []lanes) { drawFreely(random, w) }
			if !r.free {
				draw = newWalk(r, random).draw
			}
			t, err := runStream(ctx, levels, draw, (s.Samples+stream)/used, s.Progress)
			if err == nil {
				all.add(t)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return Result{}, err
	}
	return Result{Shares: all.shares(f, s.Samples), Margin: all.margin(s.Samples, used)}, nil
}

// floatLevels has a row for each candidate, group by group. Taking the first row
// from every row, and scaling, changes no ranking and keeps the most precision.
func floatLevels(f field) [][]float64 {
	offsets, largest := make([][]*big.Rat, len(f)), new(big.Rat)
	for i, group := range f {
		offsets[i] = zeros(len(group.levels))
		for g, level := range group.levels {
			if size := new(big.Rat).Abs(offsets[i][g].Sub(level, f[0].levels[g])); size.Cmp(largest) > 0 {
				largest = size
			}
		}
	}
	var rows [][]float64
	for i, group := range f {
		for _, x := range offsets[i] {
			if x.Sign() != 0 {
				x.Quo(x, largest)
			}
		}
		row := floats(offsets[i])
		for range group.members {
			rows = append(rows, row)
		}
	}
	return rows
}

// drawFreely draws weightings uniformly, up to a scale that no ranking depends on.
func drawFreely(random *rand.Rand, weights []lanes) {
	for g := range weights {
		for k := range weights[g] {
			weights[g][k] = random.ExpFloat64()
		}
	}
}

// A tally is what one stream saw.
type tally struct {
	places  []uint32 // candidate × place
	weights []uint64 // candidate × gate: the sum of the weightings that it won
}

func runStream(
	ctx context.Context, levels [][]float64, draw func([]lanes), samples int, progress func(int),
) (tally, error) {
	m, n := len(levels), len(levels[0])
	t := tally{make([]uint32, m*m), make([]uint64, m*n)}
	weights, scores, places := make([]lanes, n), make([]lanes, m), make([]placeLanes, m)
	ranker := newRanker(m)
	for left := samples; left > 0; left -= batch {
		if err := ctx.Err(); err != nil {
			return tally{}, err
		}
		draw(weights)
		for i, row := range levels {
			score(&scores[i], row, weights)
		}
		ranker.rank(places, scores)
		t.count(places, weights, min(left, batch))
	}
	if progress != nil {
		progress(samples)
	}
	return t, nil
}

// count adds the first samples of a batch.
func (t tally) count(places []placeLanes, weights []lanes, samples int) {
	m, n := len(places), len(weights)
	var winners [batch]int
	for i := range places {
		row := t.places[i*m : (i+1)*m]
		wins := row[0]
		for _, place := range places[i][:samples] {
			row[place]++
		}
		for k := 0; wins < row[0]; k++ {
			if places[i][k] == 0 {
				winners[k] = i
				wins++
			}
		}
	}
	for k, winner := range winners[:samples] {
		total := 0.0
		for g := range weights {
			total += weights[g][k]
		}
		scale, sums := weightUnit/total, t.weights[winner*n:(winner+1)*n]
		for g := range weights {
			sums[g] += uint64(int64(weights[g][k] * scale))
		}
	}
}

// totals adds up the tallies of all streams.
type totals struct {
	mu              sync.Mutex
	places, weights []uint64
	squares         []uint64 // of each stream's places, where samples depend on each other
}

func (all *totals) add(t tally) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for i, count := range t.places {
		all.places[i] += uint64(count)
	}
	for i := range all.squares {
		all.squares[i] += uint64(t.places[i]) * uint64(t.places[i])
	}
	for i, weight := range t.weights {
		all.weights[i] += weight
	}
}

// shares pools each group. Equal scores are placed in row order, so its members
// took consecutive places, and its first member took all its wins.
func (all *totals) shares(f field, samples int) []Share {
	m, n := f.candidates(), len(f[0].levels)
	shares := make([]Share, len(f))
	first := 0
	for i, group := range f {
		size := len(group.members)
		ranks := make([]float64, m)
		for j, count := range all.places[first*m : (first+size)*m] {
			ranks[j%m] += float64(count)
		}
		for place := range ranks {
			ranks[place] /= float64(samples) * float64(size)
		}
		shares[i].Ranks = ranks
		if wins := all.places[first*m]; wins > 0 {
			for _, weight := range all.weights[first*n : (first+1)*n] {
				shares[i].Central = append(shares[i].Central, float64(weight)/weightUnit/float64(wins))
			}
		}
		first += size
	}
	return shares
}

// margin is the 95% error of a share of one half, which is the worst case for
// independent samples. The steps of a walk are not independent, but its streams
// are, so there the largest spread between streams counts if it is wider.
func (all *totals) margin(samples, streams int) float64 {
	margin := 1.96 * 0.5 / math.Sqrt(float64(samples))
	if streams < 2 {
		return margin
	}
	k := float64(streams)
	for i, squares := range all.squares {
		total := float64(all.places[i])
		variance := max(0, float64(squares)-total*total/k) / (k - 1)
		margin = max(margin, 2*math.Sqrt(variance*k)/float64(samples))
	}
	return min(margin, 1)
}
