package matrix

import (
	"regexp"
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

// match finds the one name that a label in another table means: the same name, else the only
// one that contains it word for word or is contained in it, as "Option A: Alder" and "Alder" do.
func match(label string, names []string) int {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#'
		}), " ") + " "
	}
	found, wanted, part := -1, key(label), spaced(label)
	for i, name := range names {
		if key(name) == wanted {
			return i
		}
	}
	for i, name := range names {
		if name := spaced(name); strings.Contains(name, part) || strings.Contains(part, name) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
