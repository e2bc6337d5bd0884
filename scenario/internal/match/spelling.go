package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/text"
)

// misspelling finds a name in a path that the part of the world it looks at lacks, though it has one
// spelt almost the same. Names with digits are ids, and order 8 is no slip for order 7.
func (q query) misspelling(states ...*exact.Value) (written, meant string) {
	place := q.container(true)
	var members []string
	var collect func(v *exact.Value)
	collect = func(v *exact.Value) {
		for i := range v.Items {
			members = append(members, v.Items[i].Key)
			if q.Singular() == nil { // a filter or a wildcard can name a member at any depth
				collect(&v.Items[i])
			}
		}
	}
	for _, state := range states {
		collect(&exact.Value{Items: place.selectFrom(state).items})
	}
	slices.Sort(members)
	members = slices.Compact(members)

	// The library writes every name in brackets, and the text that a filter compares with outside them.
	for _, name := range regexp.MustCompile(`\["((?:\\.|[^"\\])*)"\]`).FindAllStringSubmatch(strings.TrimPrefix(q.String(), place.String()), -1) {
		if written = name[1]; slices.Contains(members, written) || strings.ContainsAny(written, "0123456789") {
			continue
		}
		for _, member := range members {
			if levenshtein.ComputeDistance(text.ID(written), text.ID(text.Clip(member, 100))) <= min(2, len(written)/4) {
				return written, member
			}
		}
	}
	return "", ""
}
