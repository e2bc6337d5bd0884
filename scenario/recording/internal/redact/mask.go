package redact

import (
	"regexp"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/text"
)

// secrecy is what a field's name says of its value.
type secrecy int

const (
	public     secrecy = iota
	doubtful           // a credential or plain data, such as the "token" of a currency or the "key" of a store
	credential         // it says who is calling, and is no part of behaviour
)

// A doubtful value's mask ends in a fingerprint, so that different values stay different.
// It is too short to give away a value that could not be guessed.
const (
	printed     = agent.Masked + "~"
	printDigits = 6
)

// secrecyOf is narrower than the rule for environment variables, since what is masked cannot be read or replayed.
// In a query or a header, which is what loose means, a bare "key" is a credential more often than not.
func (r *Redactor) secrecyOf(name string, loose bool) secrecy {
	name = fold(name)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(name, e) })
	}
	switch {
	case slices.Contains(r.keep, name):
		return public
	case slices.Contains(r.more, name):
		return credential
	case endsIn("pagetoken", "nexttoken", "paginationtoken", "continuationtoken", "cursortoken", "synctoken",
		"idempotencytoken", "idempotencykey", "progresstoken"):
		return public
	case endsIn("accesstoken", "refreshtoken", "authtoken", "apitoken", "bearertoken", "sessiontoken", "securitytoken", "csrftoken",
		"secret", "password", "passwords", "passwd", "passphrase", "credential", "credentials", "cookie", "apikey", "apikeys",
		"accesskey", "secretkey", "privatekey", "authkey", "subscriptionkey", "signingkey", "encryptionkey"),
		loose && (name == "sig" || endsIn("auth", "signature", "sessionid", "functionskey")):
		return credential
	case endsIn("token", "authorization"), loose && name == "key":
		return doubtful
	}
	return public
}

// maskOf gives what stands in for a secret value, and notes it for Again.
func (r *Redactor) maskOf(value string, s secrecy) string {
	if value == agent.Masked || strings.HasPrefix(value, printed) && len(value) == len(printed)+printDigits {
		if s == credential {
			return agent.Masked
		}
		return value
	}
	mask := agent.Masked
	if s == doubtful {
		if earlier, ok := r.learned[value]; ok {
			return earlier
		}
		if r.Text(value) == value { // or else it is known, or has a credential's shape
			mask = printed + text.SHA256("fitproof recording " + value)[:printDigits]
		}
	}
	if r.found != nil && value != "" && r.found[value] != agent.Masked {
		r.found[value] = mask
	}
	return mask
}

// WithoutPrints makes every mask in s a credential's.
func WithoutPrints(s string) string {
	if !strings.Contains(s, printed) {
		return s
	}
	return regexp.MustCompile(regexp.QuoteMeta(printed)+"[0-9a-f]+").ReplaceAllLiteralString(s, agent.Masked)
}

// HasCredential reports whether s holds a mask that any value would have got.
func HasCredential(s string) bool { return strings.Count(s, agent.Masked) > strings.Count(s, printed) }

// SecretHeader reports whether a header is named like a secret.
func SecretHeader(name string) bool { return new(Redactor).secrecyOf(name, true) != public }
