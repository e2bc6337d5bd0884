package matrix

import (
	"fmt"
	"slices"
)

func (r *reader) differ(a, b cell) bool {
	x, y := r.valueOf(a), r.valueOf(b)
	return x != nil && y != nil && x.Cmp(y) != 0
}

// weightLists are the lists of weights that name any criterion of s. --table narrows them.
func (r *reader) weightLists(s *sheet, lists []*sheet) []*sheet {
	var found []*sheet
	for _, list := range lists {
		if len(list.candidates) > 0 || !list.weighted() {
			continue
		}
		find := list.finder()
		if slices.ContainsFunc(s.rows, func(w row) bool { return !r.isTotal(w.name) && find(w.name) >= 0 }) {
			found = append(found, list)
		}
	}
	if slices.ContainsFunc(found, r.chosen) {
		return slices.DeleteFunc(found, func(list *sheet) bool { return !r.chosen(list) })
	}
	return found
}

// addWeights takes the weights from their own table. Every criterion must be in both.
func (r *reader) addWeights(s *sheet, lists []*sheet) error {
	found := r.weightLists(s, lists)
	if s.weighted() && len(r.Tables) > 0 || r.Weights == "none" {
		return nil
	}
	if len(found) == 0 {
		i := slices.IndexFunc(lists, func(list *sheet) bool { return len(list.candidates) == 0 && list.weighted() })
		if i >= 0 && !s.weighted() {
			return refuse(lists[i].line, "use the same names in both, or weigh all alike with --weights none",
				"the weights in %s name none of the criteria in %s", lists[i], s)
		}
		return nil
	}
	own, from := s.weighted(), map[int]*sheet{}
	for _, list := range found {
		find, taken := list.finder(), map[int]bool{}
		for i := range s.rows {
			w := &s.rows[i]
			k := find(w.name)
			if k < 0 || r.isTotal(w.name) && list.rows[k].weight.text == "" || r.isTotal(w.name) && r.isTotal(list.rows[k].name) {
				continue
			}
			given := list.rows[k]
			if r.differ(w.weight, given.weight) {
				next := fmt.Sprintf("make them the same, or choose with --table %d", s.number)
				if from[i] != nil {
					next += fmt.Sprintf(" --table %d", list.number)
				}
				return refuse(given.weight.line, next, "%s weighs %s here and %s on line %d", quote(w.name), given.weight.text, w.weight.text, w.weight.line)
			}
			if taken[k] {
				return refuse(w.label.line, "use the same names in both tables", "the weight of %s fits more than one criterion", quote(given.name))
			}
			if key(given.name) != key(w.name) {
				s.note("%s is taken to be %s.", quote(w.name), quote(given.name))
				w.name = given.name
			}
			w.weight, w.inLabel, taken[k], from[i] = given.weight, false, true, list
		}
		for k, w := range list.rows {
			if !taken[k] && !own && w.weight.text != "" && !r.isTotal(w.name) {
				return refuse(w.label.line, "use the same name in both tables, or leave it out with "+flag("ignore", w.name),
					"%s has a weight but no scores in %s", quote(w.name), s)
			}
		}
		s.weightLabel = list.weightLabel
		s.note("The weights are in %s.", list)
		r.use(s, list)
	}
	return s.flaw
}

// addTotals takes totals from the lists that name the candidates.
func (r *reader) addTotals(s *sheet, lists, matrices []*sheet) error {
	picked := slices.ContainsFunc(lists, func(list *sheet) bool { return len(list.candidates) > 0 && r.chosen(list) })
	from, find := map[string]*sheet{}, finder(s.candidates)
	for _, list := range lists {
		// After --table, a list that follows some other matrix is that one's.
		if len(list.candidates) == 0 || len(r.Tables) > 0 && !r.chosen(list) && (picked || !follows(list, s, matrices)) {
			continue
		}
		at := make([]int, len(list.rows))
		for i, w := range list.rows {
			at[i] = find(w.name)
		}
		if slices.Max(at) < 0 {
			continue
		}
		for column, label := range list.candidates {
			if first := from[key(label)]; first != nil && first != list && !picked {
				return refuse(list.line, fmt.Sprintf("choose one, as in --table %d --table %d", s.number, first.number),
					"both %s and %s could hold the totals", first, list)
			}
			from[key(label)] = list
			n := len(s.candidates)
			total := row{label: list.table.rows[0][0], name: label, overall: true, cells: make([]cell, n), products: make([]cell, n)}
			products := total
			products.name, products.cells = "Weighted total", make([]cell, n)
			for i, w := range list.rows {
				if at[i] < 0 && r.isScore(w.cells[column]) {
					return refuse(w.label.line, "use the same name in both tables, or leave it out with "+flag("ignore", w.name),
						"%s has a total but no scores", quote(w.name))
				} else if at[i] >= 0 && total.cells[at[i]].text != "" {
					return refuse(w.label.line, "leave one out with "+flag("ignore", w.name), "%s has two totals", quote(s.candidates[at[i]]))
				} else if at[i] >= 0 {
					total.cells[at[i]], products.cells[at[i]] = w.cells[column], w.products[column]
				}
			}
			s.rows = append(s.rows, total, products)
		}
		s.note("Totals are in %s.", list)
		r.use(s, list)
	}
	return s.flaw
}

func follows(list, s *sheet, matrices []*sheet) bool {
	return list.number > s.number && !slices.ContainsFunc(matrices, func(m *sheet) bool {
		return m.number > s.number && m.number < list.number && !slices.Contains(s.absorbed, m)
	})
}
