package harness

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func find(t testing.TB, id string) Framework {
	f, ok := Find(id)
	if !ok {
		t.Errorf("no framework %s", id)
	}
	return f
}

func TestEachFrameworkIsWhole(t *testing.T) {
	for _, f := range All() {
		adapters := f.Adapters(nil)
		if saves := adapters[len(adapters)-1].Name == SavedRecord; saves == f.NativeRecord {
			t.Errorf("%s: native record %v, adapters %v", f.ID, f.NativeRecord, adapters)
		}
		for _, a := range adapters {
			if a.Lines < 3 || f.Substitute(a.Name) == "" || slices.Contains(f.Adapters([]string{a.Name}), a) {
				t.Errorf("%s: adapter %v, substitute %q", f.ID, a, f.Substitute(a.Name))
			}
		}
		manifest := f.manifest(f.Version)
		lock := manifest[len(manifest)-1].content
		if !bytes.Contains(lock, []byte(f.ID+"=="+f.Version+"\n")) && !bytes.Contains(lock, []byte(`"`+f.ID+`": "`+f.Version+`"`)) {
			t.Errorf("%s: the lock does not pin %s; run relock.sh", f.ID, f.Version)
		}
		if host := regexp.MustCompile(`"resolved"|index-url|find-links|@ \w+://`).Find(lock); host != nil {
			t.Errorf("%s: the lock names a registry: %s", f.ID, host)
		}
		for _, s := range f.Settings {
			name, _, _ := strings.Cut(s.Name, "=")
			if !bytes.Contains(source(f.ID, "harness.py"), []byte(name)) {
				t.Errorf("%s: the harness does not set %s", f.ID, name)
			}
		}
	}
}

func TestCodeLines(t *testing.T) {
	python := "\"\"\"One.\"\"\"\n\nimport os\n# why\ndef f():\n    \"\"\"Two\n\n    lines.\n    \"\"\"\n    return 1  # one\n"
	if got := codeLines([]byte(python)); got != 3 {
		t.Errorf("got %d lines", got)
	}
}

func TestLaunchHasNoKeysAndNoWayOut(t *testing.T) {
	t.Setenv("LANGWATCH_API_KEY", "secret")
	t.Setenv("MLFLOW_TRACKING_URI", "secret")
	launch, err := find(t, "mlflow").environmentIn(t.TempDir()).Prepare(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := map[string]string{}
	for _, variable := range launch.Env {
		name, value, _ := strings.Cut(variable, "=")
		if env[name] = value; value == "secret" {
			t.Errorf("the harness is given %s", name)
		}
	}
	proxy, _ := url.Parse(env["HTTPS_PROXY"])
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	if _, err := client.Get("https://127.0.0.1:1/telemetry"); err == nil || !slices.Equal(launch.Refused(), []string{"127.0.0.1:1"}) {
		t.Errorf("got %v, refused %v", err, launch.Refused())
	}
	if err := launch.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(env["HOME"]); err == nil {
		t.Errorf("%s is left", env["HOME"])
	}
}

func TestStarterNames(t *testing.T) {
	for _, name := range []string{"", "../up", "a b", "a.b", "-x"} {
		if _, err := Starter(name); err == nil {
			t.Errorf("accepted %q", name)
		}
	}
	for name, want := range map[string]string{"MLflow": "mlflow.genai.evaluate", "seventh": "no framework in it yet"} {
		files, err := Starter(name)
		if err != nil || !bytes.Contains(files["harness.py"], []byte(want)) || files["adapters/__init__.py"] == nil {
			t.Errorf("%s: %v, %d files", name, err, len(files))
		}
	}
}
