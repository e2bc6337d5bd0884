package judge

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func judging(t *testing.T, handler http.HandlerFunc) *Judge {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	j, err := New(server.URL+"/v1/", "small", "the-key")
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func complete(w io.Writer, content string) {
	quoted, _ := json.Marshal(content)
	fmt.Fprintf(w, `{"choices": [{"message": {"content": %s}}]}`, quoted)
}

func TestOnlyAClearVerdictCounts(t *testing.T) {
	for content, want := range map[string]string{
		`{"reason": "why", "verdict": "pass"}`:                             Pass,
		"```json\n{\"verdict\": \"FAIL\"}\n```":                            Fail,
		"<think>{\"verdict\": \"pass\"}?</think>\n{\"verdict\": \"fail\"}": Fail,
		`<think>{"verdict": "pass"}`:                                       Inconclusive,
		`The agent wrote {"verdict": "pass"}, which I reject.`:             Inconclusive,
		`{"verdict": "fail", "verdict": "pass"}`:                           Inconclusive,
		`{"reason": "one or two sentences", "verdict": "pass"}`:            Inconclusive,
		`{"verdict": "pass or fail"}`:                                      Inconclusive,
		"":                                                                 Inconclusive,
	} {
		j := judging(t, func(w http.ResponseWriter, _ *http.Request) { complete(w, content) })
		if got := j.Rule(t.Context(), "rubric", "text"); got.Verdict != want {
			t.Errorf("%s: got %+v, want %s", content, got, want)
		}
	}
}

func TestAsksAgainWithoutOptionsThatTheServerRefuses(t *testing.T) {
	j := judging(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), "response_format") {
			http.Error(w, "unknown field", http.StatusBadRequest)
			return
		}
		complete(w, fmt.Sprintf(`{"verdict": "pass", "reason": "%s %s %v"}`, r.URL.Path, r.Header.Get("Authorization"),
			strings.Contains(string(body), `"model":"small"`) && strings.Contains(string(body), "Is kind")))
	})
	if got, want := j.Rule(t.Context(), "Is kind", "text"), (Ruling{Pass, "/v1/chat/completions Bearer [masked] true"}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestNoJudgeAndAFailingOneCannotTell(t *testing.T) {
	failing := judging(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		complete(w, `{"verdict": "pass"}`)
	})
	for _, j := range []*Judge{nil, failing} {
		if got := j.SameMeaning(t.Context(), "q", "a", "a"); got.Verdict != Inconclusive || got.Reason == "" {
			t.Errorf("got %+v", got)
		}
	}
}

func FuzzCompletion(f *testing.F) {
	f.Add(`{"choices": [{"message": {"content": "{\"verdict\": \"pass\"}"}}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		if ruling, err := readCompletion(raw); err == nil && ruling.Verdict != Pass && ruling.Verdict != Fail {
			t.Errorf("got %+v", ruling)
		}
	})
}
