package matrix

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var labelPattern = sync.OnceValue(func() *regexp.Regexp {
	const n, named = `\d+(?:[.,]\d+)?`, `(?:weight|wt|w|gewicht|poids|peso)\.? ?[:=]? ?`
	return regexp.MustCompile(`(?i)^(.+?)(?:` +
		` ?[(\[]((?:` + named + `)?[x×*]? ?` + n + ` ?[%x×]?(?: weight)?)[)\]]` +
		`|[ ,:–—-]+(` + named + n + ` ?%?|[x×]` + `\d(?:[.,]\d+)?|× ?` + n + `|` + n + ` ?[%×]))$`)
})

// splitLabel takes the weight out of "Security (×5)" or "Cost (0.30)".
func splitLabel(label string) (name, weight string) {
	if strings.ContainsAny(label, "0123456789") {
		if m := labelPattern().FindStringSubmatch(label); m != nil {
			return m[1], m[2] + m[3]
		}
	}
	return label, ""
}

// isBare reports whether a weight from a label could as well be a version, as in "Postgres (16)".
func isBare(weight string) bool { return strings.Trim(weight, "0123456789.,") == "" }

// bareWeight strips the signs and words from "×5", "5x" or "weight: 5".
func bareWeight(weight string) string {
	if at := strings.IndexAny(weight, "0123456789"); at > 0 && mentions(weight[:at]+" ", weightWords, " x ") ||
		at > 0 && strings.Trim(weight[:at], "×* ") == "" {
		weight = weight[at:]
	}
	if trimmed := strings.TrimRight(strings.TrimSuffix(weight, "weight"), "xX× "); startsWithNumber(trimmed) {
		return trimmed
	}
	return weight
}

var scalePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i) ?[(\[](?:(?:score|rating):? ?)?(?:[01] ?(?:-|–|to|\.\.) ?|/|out of |max:? ?)(\d{1,3})[)\]]`)
})

// splitScale takes the top of the scale out of "Alder (1-5)".
func splitScale(label string) (name, top string) {
	if strings.ContainsAny(label, "([") {
		if m := scalePattern().FindStringSubmatch(label); m != nil {
			return strings.Replace(label, m[0], "", 1), m[1]
		}
	}
	return label, ""
}

// plainName drops the medals, ticks and footnote marks around a name.
func plainName(label string) string {
	name := strings.TrimFunc(label, func(r rune) bool {
		return unicode.Is(unicode.So, r) || unicode.IsSpace(r) || strings.ContainsRune("\ufe0f*†:", r)
	})
	if name == "" {
		return label
	}
	return name
}

// maxLooseMatch is the longest list in which names that differ are still compared, each with each.
const maxLooseMatch = 200

// finder returns a function that finds the one name that a label in another table means, or -1: the same
// name, else the only one that contains it word for word or is contained in it, as "Option A: Alder" and "Alder" do.
func finder(names []string) func(label string) int {
	byKey := make(map[string]int, len(names))
	var loose []string
	for i, name := range names {
		byKey[key(name)] = i
		if len(names) <= maxLooseMatch {
			loose = append(loose, spaced(name))
		}
	}
	return func(label string) int {
		if i, ok := byKey[key(label)]; ok {
			return i
		}
		part := spaced(label)
		alike := func(name string) bool { return strings.Contains(name, part) || strings.Contains(part, name) }
		if count(loose, alike) != 1 {
			return -1
		}
		return slices.IndexFunc(loose, alike)
	}
}

// spaced is the words of a name, each with a space on both sides.
func spaced(name string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#'
	}), " ") + " "
}
