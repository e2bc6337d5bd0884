package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fitproof.example/fitproof/internal/agent"
)

// shape is a way in which secrets appear in text. The last group of its pattern is the secret.
type shape struct {
	hints   []string // one is in any text that matches, and is far quicker to look for
	pattern *regexp.Regexp
	named   bool // the first group is a field's name, which decides
}

var shapes = sync.OnceValue(func() []shape {
	token := func(pattern string, hints ...string) shape { return shape{hints, regexp.MustCompile(pattern), false} }
	return []shape{
		token(`\b[Bb]earer +([\w.~+/-]*\d[\w.~+/-]{7,}=*|[\w.~+/-]{20,}=*)`, "earer "),
		token(`(?i)authorization: *basic +([\w+/]{8,}=*)`, "asic "),
		token(`\b((?:sk-|[sr]k_live_|[sr]k_test_)[\w-]{16,})`, "sk-", "k_live_", "k_test_"),
		token(`\b((?:gh[pousr]_|github_pat_|xox[abprs]-|AIza)[\w-]{20,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "xox", "AIza"),
		token(`\b(A[KS]IA[0-9A-Z]{16})\b`, "AKIA", "ASIA"),
		token(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`, "eyJ"),
		token(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))`, "PRIVATE KEY"),
		token(`://[^/\s:@"]*:([^/\s@"]+)@`, "://"),
		{[]string{"="}, regexp.MustCompile(`(?:^|[?&;\s])([\w.-]+)=([^&;\s"'<>\\]+)`), true},
		{[]string{`":`, `" :`}, regexp.MustCompile(`"([\w.-]+)" ?: *"((?:[^"\\]|\\.)+)"`), true},
		{[]string{`\":`}, regexp.MustCompile(`\\"([\w.-]+)\\": *\\"([^"\\]+)\\"`), true},
		{[]string{"':"}, regexp.MustCompile(`'([\w.-]+)': *'([^'\\]+)'`), true}, // a dictionary as Python prints it
		{[]string{"</"}, regexp.MustCompile(`<(?:\w+:)?([\w.-]+)(?: [^<>]*)?>([^<>]+)</`), true},
		{[]string{"form-data"}, regexp.MustCompile(`form-data; name="([\w.-]+)"\r\n\r\n([^\r]+)`), true},
	}
})

// Text masks the secrets in any text.
func (r *Redactor) Text(s string) string {
	if r.known != nil {
		s = r.known.Replace(s)
	}
	for _, shape := range shapes() {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(s, hint) }) {
			s = r.mask(s, shape)
		}
	}
	return s
}

func (r *Redactor) mask(s string, shape shape) string {
	var b strings.Builder
	done := 0
	for _, at := range shape.pattern.FindAllStringSubmatchIndex(s, -1) {
		start, end := at[len(at)-2], at[len(at)-1]
		mask := agent.Masked
		if shape.named {
			secrecy := r.secrecyOf(s[at[2]:at[3]], s[at[0]] == '?' || s[at[0]] == '&')
			if secrecy == public {
				continue
			}
			secret, err := url.QueryUnescape(s[start:end])
			if err != nil {
				secret = s[start:end]
			}
			mask = r.maskOf(secret, secrecy)
		}
		b.WriteString(s[done:start] + mask)
		done = end
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}
