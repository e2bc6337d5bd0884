package weights

import (
	"cmp"
	"math/big"
	"slices"
)

// Range is how far one weight, or the bonus, can move before the winners change, all else being fixed.
// Its ends are the points of a tie, so where the winners are tied already it may be a single point.
type Range struct {
	Gate  string `json:"gate,omitempty"` // empty for the bonus
	Value Number `json:"value"`
	Low   Number `json:"low"`  // never below 0
	High  Number `json:"high"` // null if there is no bound
	// TiedAtLow and TiedAtHigh join the winners at each end.
	TiedAtLow  []string `json:"tied_at_low"`
	TiedAtHigh []string `json:"tied_at_high"`
	// Below and Above are the winners just past each end; empty if nothing lies past it.
	Below []string `json:"below"`
	Above []string `json:"above"`
}

func (c *contest) ranges() (byGate []Range, bonus Range) {
	for g, gate := range c.gates {
		r := c.rangeOf(gate.Weight.Rat, func(e entrant) *big.Rat { return e.cells[g].Level })
		r.Gate = gate.ID
		byGate = append(byGate, r)
	}
	return byGate, c.rangeOf(c.bonus, func(e entrant) *big.Rat {
		if e.fits {
			return big.NewRat(1, 1)
		}
		return new(big.Rat)
	})
}

// rangeOf finds the range of a value, of which each candidate's total holds a multiple.
func (c *contest) rangeOf(value *big.Rat, multiple func(entrant) *big.Rat) Range {
	none := []string{}
	r := Range{Value: Number{value}, Low: Number{new(big.Rat)}, TiedAtLow: none, TiedAtHigh: none, Below: none, Above: none}
	if up, tied, past := c.firstChange(multiple); up != nil {
		r.High, r.TiedAtHigh, r.Above = Number{plus(value, up)}, tied, past
	}
	down, tied, past := c.firstChange(func(e entrant) *big.Rat { return new(big.Rat).Neg(multiple(e)) })
	if down != nil && down.Cmp(value) <= 0 {
		r.Low, r.TiedAtLow = Number{minus(value, down)}, tied
		if r.Low.Sign() > 0 {
			r.Below = past
		}
	}
	return r
}

// firstChange lets every total grow at its own rate. It returns how long the winners hold
// (nil is for ever), who then draws level with them, and who wins just afterwards.
func (c *contest) firstChange(rate func(entrant) *big.Rat) (when *big.Rat, tied, past []string) {
	if len(c.winners) == 0 {
		return nil, nil, nil
	}
	if ahead := fastest(c.winners, rate); len(ahead) < len(c.winners) {
		return new(big.Rat), []string{}, idsOf(ahead)
	}
	var level []entrant
	own := rate(c.winners[0])
	for _, e := range c.running[len(c.winners):] {
		gain := minus(rate(e), own)
		if gain.Sign() <= 0 {
			continue
		}
		if t := over(c.behind(e), gain); when == nil || t.Cmp(when) < 0 {
			when, level = t, []entrant{e}
		} else if t.Cmp(when) == 0 {
			level = append(level, e)
		}
	}
	return when, idsOf(level), idsOf(fastest(level, rate))
}

func fastest(entrants []entrant, rate func(entrant) *big.Rat) (found []entrant) {
	for _, e := range entrants {
		if found == nil || rate(e).Cmp(rate(found[0])) > 0 {
			found = []entrant{e}
		} else if rate(e).Cmp(rate(found[0])) == 0 {
			found = append(found, e)
		}
	}
	return found
}

// Transfer is the least weight that must move between gates, the total staying the same, for the
// winners to change. An Amount of 0 means that the winners are tied, and any such move parts them.
type Transfer struct {
	Amount    Number   `json:"amount"`
	From      []Source `json:"from"` // more than one if a gate gives all that it has
	To        string   `json:"to"`
	Candidate string   `json:"candidate"` // who then draws level
	Overtakes bool     `json:"overtakes"` // whether moving more would put it ahead
}

// Source is a gate that gives up weight.
type Source struct {
	Gate   string `json:"gate"`
	Amount Number `json:"amount"`
}

func (c *contest) smallestTransfer() *Transfer {
	var least *Transfer
	consider := func(t *Transfer) {
		if t != nil && (least == nil || cmp.Or(t.Amount.Cmp(least.Amount.Rat), cmp.Compare(t.Candidate, least.Candidate)) < 0) {
			least = t
		}
	}
	if len(c.winners) == 0 {
		return nil
	}
	// Winners that no transfer parts move as one, so any of them stands for all.
	leader := slices.MinFunc(c.winners, func(a, b entrant) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range c.running {
		consider(c.transfer(leader, e))
		if *e.Rank == 1 {
			consider(c.transfer(e, leader))
		}
	}
	return least
}

// transfer is the cheapest way for a rival to catch the leader, or nil. Weight goes to the gate
// where the rival is best placed, first from where it is worst: a fractional knapsack.
func (c *contest) transfer(leader, rival entrant) *Transfer {
	edge, order := make([]*big.Rat, len(c.gates)), make([]int, len(c.gates))
	for g := range c.gates {
		edge[g], order[g] = minus(rival.cells[g].Level, leader.cells[g].Level), g
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(edge[a].Cmp(edge[b]), cmp.Compare(c.gates[a].ID, c.gates[b].ID)) })
	to := order[len(order)-1]
	t := &Transfer{Amount: Number{new(big.Rat)}, To: c.gates[to].ID, Candidate: rival.ID}
	gap := c.behind(rival)
	for _, g := range order {
		weight, gain := c.gates[g].Weight.Rat, minus(edge[to], edge[g])
		if weight.Sign() == 0 || gain.Sign() == 0 {
			continue
		}
		if gap.Sign() == 0 && t.From != nil {
			t.Overtakes = true
			break
		}
		amount := over(gap, gain)
		if t.Overtakes = amount.Cmp(weight) < 0; !t.Overtakes {
			amount = weight
		}
		t.From, t.Amount = append(t.From, Source{c.gates[g].ID, Number{amount}}), Number{plus(t.Amount.Rat, amount)}
		gap = minus(gap, times(amount, gain))
	}
	if gap.Sign() > 0 || t.From == nil {
		return nil
	}
	return t
}
