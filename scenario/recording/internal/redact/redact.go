// Package redact masks secrets in JSON, headers and text: by the name of their field,
// by their shape, and by values that are known to be secret.
package redact

import (
	"net/http"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/exact"
)

// Redactor masks secrets. What holds none comes back exactly as it was.
type Redactor struct {
	more, keep []string
	known      *strings.Replacer
	// Found, if set, is told each secret that was recognised by its field's name,
	// so that a second pass can mask it wherever else it is repeated.
	Found func(secret string)
}

// New returns a Redactor that also masks the fields named in more, spares those in keep, and knows the given values.
func New(more, keep []string, known agent.Secrets) *Redactor {
	r := &Redactor{}
	for _, name := range more {
		r.more = append(r.more, fold(name))
	}
	for _, name := range keep {
		r.keep = append(r.keep, fold(name))
	}
	if len(known) > 0 {
		var pairs []string
		for _, secret := range known {
			pairs = append(pairs, secret, agent.Masked)
		}
		r.known = strings.NewReplacer(pairs...)
	}
	return r
}

// fold gives api_key, apiKey and API-Key one spelling.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// secretName is narrower than the rule for environment variables. A masked argument is not compared,
// so masking an idempotency key or a page token would make different calls look the same.
// In a query or a header, which is what loose means, a bare "key" is a credential more often than not.
func (r *Redactor) secretName(name string, loose bool) bool {
	name = fold(name)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(name, e) })
	}
	switch {
	case slices.Contains(r.keep, name):
		return false
	case slices.Contains(r.more, name):
		return true
	case endsIn("pagetoken", "nexttoken", "paginationtoken", "continuationtoken", "cursortoken", "synctoken",
		"idempotencytoken", "idempotencykey", "progresstoken"):
		return false
	case loose && (name == "key" || name == "sig" || endsIn("auth", "signature", "sessionid", "functionskey")):
		return true
	}
	return endsIn("token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization",
		"cookie", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "subscriptionkey")
}

func (r *Redactor) found(secret string) {
	// A short value or a plain word would mask ordinary text.
	unusual := len(secret) >= 12 || len(secret) >= 6 && strings.ContainsAny(secret, "0123456789")
	if r.Found != nil && unusual && !strings.Contains(secret, agent.Masked) {
		r.Found(secret)
	}
}

// Header returns h with its secrets masked.
func (r *Redactor) Header(h http.Header) http.Header {
	h = h.Clone()
	for name, values := range h {
		for i, value := range values {
			if !r.secretName(name, true) {
				values[i] = r.Text(value)
				continue
			}
			values[i] = agent.Masked
			if !strings.HasSuffix(fold(name), "cookie") {
				r.found(value[strings.LastIndexByte(value, ' ')+1:]) // without "Bearer"
				continue
			}
			for pair := range strings.SplitSeq(value, ";") {
				cookie, secret, _ := strings.Cut(pair, "=")
				r.found(secret)
				if name == "Set-Cookie" { // the rest are attributes, and a client needs the name to send it back
					values[i] = cookie + "=" + agent.Masked
					if secret == "" {
						values[i] = agent.Masked
					}
					break
				}
			}
		}
	}
	return h
}

// Value returns v with its secrets masked, and v itself if it has none.
func (r *Redactor) Value(v *exact.Value) *exact.Value { return r.value(v, false, false) }

func (r *Redactor) value(v *exact.Value, secret, inQuery bool) *exact.Value {
	if v.Kind == exact.String || v.Kind == exact.Number && secret {
		masked := agent.Masked
		if secret && v.Text != "" {
			r.found(v.Text)
		} else {
			masked = r.Body(v.Text)
		}
		if masked == v.Text {
			return v
		}
		return &exact.Value{Kind: exact.String, Key: v.Key, Line: v.Line, Text: masked}
	}
	out := v
	for i := range v.Items {
		item := &v.Items[i]
		named := v.Kind == exact.Object && r.secretName(item.Key, inQuery)
		if masked := r.value(item, secret || named, item.Key == "query" || item.Key == "(query)"); masked != item {
			if out == v {
				out = &exact.Value{Kind: v.Kind, Key: v.Key, Line: v.Line, Items: slices.Clone(v.Items)}
			}
			out.Items[i] = *masked
		}
	}
	return out
}

// Body masks text that may be JSON.
func (r *Redactor) Body(s string) string {
	if lead := strings.TrimLeft(s, " \t\r\n"); !strings.HasPrefix(lead, "{") && !strings.HasPrefix(lead, "[") {
		return r.Text(s)
	}
	v, err := exact.Parse("", s)
	if err != nil {
		return r.Text(s)
	}
	if masked := r.Value(v); masked != v {
		b, _ := masked.MarshalJSON() // it has no errors
		return string(b)
	}
	return s
}
