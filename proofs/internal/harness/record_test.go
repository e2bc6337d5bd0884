package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// testdata has a passing and a failing case from a real record of each framework, less the keys that are not read.
// MLflow's is a database that needs Python, so only the tests with the real frameworks read one.
func withSamples() []Framework {
	return slices.DeleteFunc(All(), func(f Framework) bool { return f.ID == "mlflow" })
}

func sample(t testing.TB, f Framework) (name, content string) {
	names, _ := filepath.Glob(filepath.Join("testdata", f.record))
	if len(names) != 1 {
		t.Fatalf("%s has the samples %v", f.ID, names)
	}
	data, _ := os.ReadFile(names[0])
	return filepath.Base(names[0]), string(data)
}

func read(t testing.TB, f Framework, name, content string) (*Record, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return f.environmentIn("env").Read(dir)
}

func verdictsOf(r *Record) (verdicts []string) {
	for _, v := range r.Verdicts {
		verdicts = append(verdicts, v.Verdict)
	}
	return verdicts
}

func TestRecords(t *testing.T) {
	for _, f := range withSamples() {
		t.Run(f.ID, func(t *testing.T) {
			name, content := sample(t, f)
			r, err := read(t, f, name, content)
			if err != nil || !slices.Equal(verdictsOf(r), []string{"pass", "fail"}) || len(r.Verdicts[1].Findings) == 0 || r.Open == "" {
				t.Fatalf("%+v, %v", r, err)
			}
			for change, edit := range map[string][2]string{
				"the scorer is missing":         {`(?i)"proof"|"reasoning"`, `"other"`},
				"the explanation is an error":   {`"\{\\"id`, `"Traceback`},
				"the verdict is another's":      {`\\"id\\": \\"t-`, `\"id\": \"u-`},
				"the framework's result is bad": {`"C"|true`, `null`},
			} {
				r, err := read(t, f, name, regexp.MustCompile(edit[0]).ReplaceAllString(content, edit[1]))
				if err != nil || slices.Contains(verdictsOf(r), "pass") {
					t.Errorf("%s: %+v, %v", change, r, err)
				}
			}
			if _, err := read(t, f, name, content[:len(content)/2]); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("half a record: %v", err)
			}
			if _, err := read(t, f, "verdicts.json", content); err == nil || !strings.Contains(err.Error(), "no run record") {
				t.Errorf("no record: %v", err)
			}
		})
	}
}

func TestFrameworkAndScorerMustAgree(t *testing.T) {
	const pass, fail = `{"id":"t","verdict":"pass"}`, `{"id":"t","verdict":"fail"}`
	for _, c := range []struct {
		row  row
		want string
	}{
		{row{id: "t", passed: true, explanation: pass}, "pass"},
		{row{id: "t", passed: false, explanation: pass}, "fail"},
		{row{id: "t", passed: true, explanation: fail}, "passed what its scorer called fail"},
		{row{id: "t", passed: true, explanation: pass, crash: "boom\nTraceback"}, "an error: boom"},
		{row{id: "t", passed: true}, "no result"},
		{row{id: "t", passed: true, explanation: `{"id":"t"}`}, "not a verdict"},
	} {
		v, err := c.row.verdict()
		if err != nil {
			v.Verdict = err.Error()
		}
		if !strings.HasSuffix(v.Verdict, c.want) {
			t.Errorf("%+v: got %q", c.row, v.Verdict)
		}
	}
}

func FuzzRecord(f *testing.F) {
	frameworks := withSamples()
	for i, framework := range frameworks {
		_, content := sample(f, framework)
		f.Add(uint8(i), content)
	}
	f.Fuzz(func(t *testing.T, i uint8, content string) {
		framework := frameworks[int(i)%len(frameworks)]
		name, _ := sample(t, framework)
		if r, err := read(t, framework, name, content); err == nil {
			for _, verdict := range verdictsOf(r) {
				if !slices.Contains([]string{"pass", "fail", "inconclusive"}, verdict) {
					t.Errorf("verdict %q", verdict)
				}
			}
		}
	})
}
