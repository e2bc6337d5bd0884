package reports

import (
	"math"
	"slices"

	"fitproof.example/fitproof/weights"
)

func barWidth(pageWidth int) int {
	if pageWidth > 0 && pageWidth < 110 {
		return 13
	}
	return 25
}

// weightRanges draws each range as a bar of the given width.
func (p *page) weightRanges(s *weights.Sensitivity, width int) {
	// The gates share a scale, with their largest weight halfway along it.
	scale := 0.0
	for _, r := range s.WeightRanges {
		scale = max(scale, 2*approximate(r.Value))
	}
	var rows [][]string
	for _, r := range append(slices.Clip(s.WeightRanges), s.BonusRange) {
		name, full := r.Gate, scale
		if r.Gate == "" {
			name, full = "fit bonus", max(scale, 2*approximate(r.Value))
		}
		rows = append(rows, []string{
			name, r.Value.String(), rangeText(r), rangeBar(r, full, width),
			takeover(s, r.TiedAtLow, r.Below), takeover(s, r.TiedAtHigh, r.Above),
		})
	}
	p.table([]string{"Weight", "Now", "Holds", "Range", "Below it", "Above it"}, rows)
	p.paragraph("One value moves and the rest stay. ● is the value now, ━ is where the result holds, ┃ is a tie, and ▶ goes on past the edge.")
}

func approximate(n weights.Number) float64 {
	x, _ := n.Float64()
	return x
}

func rangeText(r weights.Range) string {
	switch {
	case r.High.Rat == nil && r.Low.Sign() == 0 && len(r.TiedAtLow) == 0:
		return "always"
	case r.High.Rat == nil:
		return "above " + r.Low.Rounded()
	case r.Low.Cmp(r.High.Rat) == 0:
		return "only at " + r.Low.Rounded()
	}
	return r.Low.Rounded() + " to " + r.High.Rounded()
}

func takeover(s *weights.Sensitivity, tied, past []string) string {
	switch {
	case len(past) > 0:
		return s.Names(past)
	case len(tied) > 0:
		return "at 0, a tie with " + s.Names(tied)
	}
	return "-"
}

// rangeBar draws a range on a scale from 0 to full. An end that differs from the value never hides under it.
func rangeBar(r weights.Range, full float64, width int) string {
	last := width - 1
	at := func(n weights.Number) int {
		return int(math.Round(min(approximate(n)/full, 2) * float64(last)))
	}
	now := at(r.Value)
	if r.Value.Sign() > 0 {
		now = max(now, 1)
	}
	low, high := now, width
	if r.Low.Cmp(r.Value.Rat) < 0 {
		low = min(at(r.Low), now-1)
	}
	if r.High.Rat != nil {
		if high = now; r.High.Cmp(r.Value.Rat) > 0 {
			high = max(at(r.High), now+1)
		}
	}
	bar := slices.Repeat([]rune{'·'}, width)
	for i := low; i <= min(high, last); i++ {
		bar[i] = '━'
	}
	if len(r.TiedAtLow) > 0 {
		bar[low] = '┃'
	}
	if high > last {
		bar[last] = '▶'
	} else {
		bar[high] = '┃'
	}
	bar[now] = '●'
	return string(bar)
}
