package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSecretsAreMaskedAndNothingElse(t *testing.T) {
	for in, want := range map[string]string{
		`{"apiKey": "a", "n": 1.0}`:                                        `{"apiKey":"[masked]","n":1.0}`,
		`{"credentials":{"pin":1234,"ok":true}}`:                           `{"credentials":{"pin":"[masked]","ok":true}}`,
		`{"max_tokens": 5, "key": "a", "nextPageToken":"p"}`:               "",
		"data: {\"access_token\": \"a\\\"b\"}\n\n":                         "data: {\"access_token\": \"[masked]\"}\n\n",
		`data: {"text":"{\"password\":\"a\"}"}`:                            `data: {"text":"{\"password\":\"[masked]\"}"}`,
		"/a?page=2&sig=abc#x y":                                            "/a?page=2&sig=[masked] y",
		"<a><w:Password t='1'>pw</w:Password><b>c</b></a>":                 "<a><w:Password t='1'>[masked]</w:Password><b>c</b></a>",
		"{'api_key': 'a', 'b': 'c'}":                                       "{'api_key': '[masked]', 'b': 'c'}",
		"Authorization: Basic YW5uOnB3":                                    "Authorization: Basic [masked]",
		"Authorization: Bearer abc123def456":                               "Authorization: Bearer [masked]",
		"postgres://ann:pw@db/shop":                                        "postgres://ann:[masked]@db/shop",
		"a -----BEGIN PRIVATE KEY-----\nxyz":                               "a [masked]",
		"the bearer instruments of a risk-assessment-questionnaire, key=C": "",
	} {
		if want == "" {
			want = in
		}
		if got := New(nil, nil, nil).Body(in); got != want {
			t.Errorf("%q became %q, want %q", in, got, want)
		}
	}
}

func FuzzBody(f *testing.F) {
	f.Add(`{"token":"a","b":"{\"secret\":1}","c":"x?key=1"}`)
	f.Fuzz(func(t *testing.T, in string) {
		out := New(nil, nil, nil).Body(in)
		if out != in && !strings.Contains(out, "[masked]") {
			t.Fatalf("it was changed, to %q, though nothing was masked", out)
		}
		if strings.HasPrefix(in, `{"token":"`) && json.Valid([]byte(in)) && out == in && !strings.HasPrefix(in, `{"token":""`) && !strings.Contains(in, "masked") {
			t.Fatal("the token was left")
		}
	})
}
