package matrix

import (
	"fmt"
	"slices"
)

// join finds the one matrix among the tables, with its weights and totals wherever they stand.
func (r *reader) join(tables []*table) (*sheet, error) {
	var lists, matrices []*sheet
	var grids []*table
	for _, whole := range tables {
		for _, t := range r.tidy(whole) {
			if r.isList(t) {
				lists = append(lists, r.newSheet(t, true))
			} else {
				grids = append(grids, t)
			}
		}
	}
	for _, t := range grids {
		r.orient(t, lists)
		if s := r.newSheet(t, false); len(s.candidates) > 0 || s.flaw != nil {
			matrices = append(matrices, s)
		}
	}
	joined, lists := r.joinCandidates(lists)
	matrices = append(matrices, joined...)
	s, err := r.choose(matrices, lists)
	if err != nil {
		return nil, err
	}
	if s.flaw != nil {
		return nil, s.flaw
	}
	if err := r.addWeights(s, lists); err != nil {
		return nil, err
	}
	if err := r.addProseWeights(s); err != nil {
		return nil, err
	}
	if err := r.addTotals(s, lists, matrices); err != nil {
		return nil, err
	}
	r.addProseTotals(s, matrices)
	for _, note := range s.notes {
		r.note("%s", note)
	}
	var unused []string
	for _, t := range tables {
		if !slices.Contains(r.used, t.number) {
			unused, r.unread = append(unused, t.String()), append(r.unread, t.line)
		}
	}
	if len(unused) > 0 {
		r.note("Not read: %s.", some(unused))
	}
	return s, nil
}

// use marks a table as part of the matrix s.
func (r *reader) use(s, part *sheet) {
	r.used = append(append(r.used, part.number), part.parts...)
	if part != s {
		s.notes = append(s.notes, part.notes...)
		s.fail(part.flaw)
	}
}

func (r *reader) chosen(s *sheet) bool {
	return slices.ContainsFunc(r.Tables, func(n int) bool { return n == s.number || slices.Contains(s.parts, n) })
}

// choose picks the matrix. Among several, only one that alone has weights or totals stands out.
func (r *reader) choose(matrices, lists []*sheet) (*sheet, error) {
	if len(r.Tables) > 0 {
		matrices = slices.DeleteFunc(slices.Clone(matrices), func(s *sheet) bool { return !r.chosen(s) })
	}
	var distinct []*sheet
	for _, s := range matrices {
		i := slices.IndexFunc(distinct, func(first *sheet) bool { return r.absorbs(first, s, lists) })
		if i < 0 {
			distinct = append(distinct, s)
		}
	}
	decisive := slices.DeleteFunc(slices.Clone(distinct), func(s *sheet) bool {
		return !s.weighted() && !r.hasTotals(s) && !r.mentionsWeightsOrTotals(s.table) && len(r.weightLists(s, lists)) == 0
	})
	if len(decisive) > 0 && len(r.Tables) == 0 {
		distinct = decisive
	}
	switch len(distinct) {
	case 0:
		return nil, refuse(0, "a matrix is a Markdown pipe table or a CSV sheet with a name on each row and column; "+
			"if its scores are words, give each a number, as in --value 'Solid=4'", "found no table of scores")
	case 1:
		r.use(distinct[0], distinct[0])
		for _, part := range distinct[0].absorbed {
			r.use(distinct[0], part)
		}
		return distinct[0], nil
	}
	var names []string
	for _, s := range distinct {
		names = append(names, s.String())
	}
	return nil, refuse(distinct[0].line, fmt.Sprintf("choose one, as in --table %d", distinct[len(distinct)-1].number),
		"there is more than one matrix: %s", some(names))
}

func (r *reader) hasTotals(s *sheet) bool {
	return slices.ContainsFunc(s.rows, func(w row) bool { return r.isTotal(w.name) })
}

// mentionsWeightsOrTotals holds even for a table that could not be turned the right way.
func (r *reader) mentionsWeightsOrTotals(t *table) bool {
	return t.flaw != nil && slices.ContainsFunc(slices.Concat(t.rows[0][1:], t.body(0)), func(c cell) bool {
		_, weight := splitLabel(c.text)
		return r.isWeight(c.text) || r.isTotal(c.text) || weight != ""
	})
}

// absorbs adds a later table to s if it is a further section of it, or its scores multiplied out.
func (r *reader) absorbs(s, later *sheet, lists []*sheet) bool {
	order := s.columnsIn(later)
	if order == nil {
		return false
	}
	find, shared, criteria := s.finder(), 0, 0
	for _, w := range later.rows {
		if !r.isTotal(w.name) {
			criteria++
			if i := find(w.name); i >= 0 && key(s.rows[i].name) == key(w.name) {
				shared++
			}
		}
	}
	weighted := s.weighted() || len(r.weightLists(s, lists)) > 0
	switch {
	case shared == criteria && weighted && !mentions(s.heading, weightedWords) && mentions(later.heading, weightedWords),
		shared == criteria && r.multipliesOut(s, later, order, lists),
		r.chosen(later) && weighted && !later.weighted() && r.hasTotals(later) && len(r.weightLists(later, lists)) == 0:
		s.note("From %s only the totals are taken: its cells follow from the scores.", later)
		later.rows, later.notes = slices.DeleteFunc(later.rows, func(w row) bool { return !r.isTotal(w.name) }), nil
	case shared == 0 && (r.chosen(later) || r.isSection(s, later, lists)):
		s.note("The criteria go on in %s.", later)
		for i := range later.rows {
			later.rows[i].section = later.number
		}
	default:
		return false
	}
	for _, w := range later.rows {
		w.cells, w.products = pick(w.cells, order), pick(w.products, order)
		s.rows = append(s.rows, w)
	}
	s.absorbed = append(s.absorbed, later)
	return true
}

// isSection reports whether two tables of the same candidates are weighted alike, or else headed alike.
func (r *reader) isSection(s, later *sheet, lists []*sheet) bool {
	if s.weighted() || later.weighted() {
		return s.weighted() && later.weighted()
	}
	if a, b := r.weightLists(s, lists), r.weightLists(later, lists); len(a)+len(b) > 0 {
		return slices.Equal(a, b)
	}
	corner := s.table.rows[0][0].text
	return namesCriteria(corner) && key(corner) == key(later.table.rows[0][0].text) && r.hasTotals(s) == r.hasTotals(later)
}

// multipliesOut reports whether most cells of later are those of s times their weights.
func (r *reader) multipliesOut(s, later *sheet, order []int, lists []*sheet) bool {
	weights := s
	if found := r.weightLists(s, lists); !s.weighted() && len(found) > 0 {
		weights = found[0]
	}
	findScores, findWeight, agree, all := s.finder(), weights.finder(), 0, 0
	for _, w := range later.rows {
		i, k := findScores(w.name), findWeight(w.name)
		if i < 0 || k < 0 || r.isTotal(w.name) {
			continue
		}
		weight := r.valueOf(weights.rows[k].weight)
		for c, score := range s.rows[i].cells {
			all++
			if p, v := r.valueOf(w.cells[order[c]]), r.valueOf(score); p != nil && v != nil && weight != nil && isProductOf(p, v, weight) {
				agree++
			}
		}
	}
	return 4*agree > 3*all
}

// columnsIn finds each of the candidates in a later table, or returns nil if it has other candidates.
func (s *sheet) columnsIn(later *sheet) []int {
	if len(s.candidates) != len(later.candidates) {
		return nil
	}
	var order []int
	find, taken := finder(later.candidates), map[int]bool{-1: true}
	for _, name := range s.candidates {
		column := find(name)
		if taken[column] {
			return nil
		}
		order, taken[column] = append(order, column), true
	}
	return order
}
