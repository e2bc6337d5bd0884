package recording

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fitproof.example/fitproof/internal/exact"
	"fitproof.example/fitproof/internal/text"
)

// maxLabelBytes keeps a log's bulky extras out of a recording.
const maxLabelBytes = 500

// ImportOptions say how to read a log, and which runs to take from it.
type ImportOptions struct {
	Pick
	Today    time.Time         // dates the runs that the log does not
	Versions map[string]string // added to those that the log gives
	Tools    []Tool            // for the runs whose log does not describe them
	Rules    Rules             // stored with each recording
}

// Imported is what was taken from a log.
type Imported struct {
	Version    int          `json:"version"`
	Log        string       `json:"log"`
	Runs       int          `json:"runs"`    // in the log, picked or not
	Undated    int          `json:"undated"` // of those, the runs that got Today for want of a date
	Recordings []*Recording `json:"-"`
}

// loggedRun is one run in a log.
type loggedRun struct {
	whole    *exact.Value // the object around the messages, or the list itself
	messages []exact.Value
}

// Import reads a log of OpenAI-style chat messages: one list of them, an object that holds one,
// or many of either, as JSON or JSON Lines, with or without gzip.
func Import(path string, options ImportOptions) (*Imported, error) {
	if err := options.Rules.Validate(); err != nil {
		return nil, err
	}
	source, err := readLog(path)
	if err != nil {
		return nil, err
	}
	return importText(path, source, options)
}

func importText(path, source string, options ImportOptions) (*Imported, error) {
	values, err := exact.ParseAll(path, source)
	if err != nil {
		return nil, err
	}
	runs, err := findRuns(values)
	if err != nil {
		return nil, text.At(path, 0, err)
	}
	all := make([]*Recording, len(runs))
	file := filepath.Base(path)
	stem := strings.TrimSuffix(file, ".gz")
	stem = cmp.Or(strings.TrimSuffix(stem, filepath.Ext(stem)), "run")
	undated := 0
	for i, run := range runs {
		if run.date() == nil {
			undated++
		}
		all[i] = &Recording{Name: stem, Source: file, Rules: options.Rules, Versions: map[string]string{}}
		if len(runs) > 1 {
			all[i].Name, all[i].Source = fmt.Sprintf("%s-%03d", stem, i+1), fmt.Sprintf("%s, run %d", file, i+1)
		}
		if err := all[i].readRun(run, options); err != nil {
			return nil, text.At(path, 0, err)
		}
	}
	picked, err := options.choose(runs, all)
	return &Imported{Version: formatVersion, Log: path, Runs: len(runs), Undated: undated, Recordings: picked}, text.At(path, 0, err)
}

func readLog(path string) (string, error) {
	if !strings.HasSuffix(strings.ToLower(path), ".gz") {
		return text.ReadFile(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", text.FileError(path, err)
	}
	defer func() { _ = f.Close() }()
	var src string
	unzipped, err := gzip.NewReader(f)
	if err == nil {
		src, err = text.Read(path, unzipped)
	}
	if e, placed := errors.AsType[*text.Error](err); placed && e.Err != nil {
		err = e.Err
	} else if placed || err == nil {
		return src, err
	}
	return "", &text.Error{File: path, Cause: "broken gzip: " + err.Error(), Next: "copy the file again, or rename it if it is not compressed"}
}

func isMessages(v *exact.Value) bool {
	return v.Kind == exact.Array && slices.ContainsFunc(v.Items, func(m exact.Value) bool { return isMessage(&m) })
}

func isMessage(v *exact.Value) bool {
	return v.Like("role") != nil && v.Get("messages") == nil && (v.Get("content") != nil || v.Like("content", "tool_calls", "function_call") != nil)
}

// findRuns refuses an entry that is no run, rather than import the rest and seem complete.
func findRuns(values []exact.Value) ([]loggedRun, error) {
	all := &exact.Value{Kind: exact.Array, Line: 1, Items: values}
	if len(values) == 1 && !isMessage(&values[0]) {
		all = &values[0]
	}
	if run, err := readRunShape(all); run.messages != nil || err != nil {
		return []loggedRun{run}, err
	}
	if all.Kind == exact.Object { // {"runs": [...]}
		lists := slices.DeleteFunc(slices.Clone(all.Items), func(m exact.Value) bool {
			return m.Kind != exact.Array || len(m.Items) == 0 || len(messageLists(&m.Items[0], 2)) == 0
		})
		if len(lists) > 1 {
			return nil, lists[1].Errorf("keep one of them", "both %q and %q hold runs", lists[0].Key, lists[1].Key)
		} else if len(lists) == 1 {
			all = &lists[0]
		}
	}
	const next = `give OpenAI-style chat messages, such as [{"role": "user", "content": "…"}]`
	if all.Kind != exact.Array || len(all.Items) == 0 {
		return nil, all.Errorf(next, "there are no chat messages here")
	}
	runs := make([]loggedRun, len(all.Items))
	for i := range all.Items {
		var err error
		if runs[i], err = readRunShape(&all.Items[i]); err != nil {
			return nil, err
		} else if runs[i].messages == nil {
			return nil, all.Items[i].Errorf(next, "run %d has no chat messages", i+1)
		}
	}
	return runs, nil
}

// readRunShape finds a run's messages, if v is a run.
func readRunShape(v *exact.Value) (loggedRun, error) {
	lists := messageLists(v, 2)
	if len(lists) == 0 {
		return loggedRun{}, nil
	}
	if len(lists) > 1 {
		return loggedRun{}, lists[1].Errorf("keep one list of messages in each run", "both %q and %q hold chat messages", lists[0].Key, lists[1].Key)
	}
	run := loggedRun{v, lists[0].Items}
	// A log of requests keeps the last answer apart from the messages that led to it.
	if choices := cmp.Or(v.Get("choices"), v.Get("response").Get("choices")); choices != nil && len(choices.Items) > 0 {
		if last := choices.Items[0].Get("message"); last != nil {
			run.messages = append(slices.Clip(run.messages), *last)
		}
	}
	return run, nil
}

func messageLists(v *exact.Value, levels int) (lists []*exact.Value) {
	if isMessages(v) {
		return []*exact.Value{v}
	}
	for i := 0; v.Kind == exact.Object && levels > 0 && i < len(v.Items); i++ {
		lists = append(lists, messageLists(&v.Items[i], levels-1)...)
	}
	return lists
}

// field is a fact about the run, at its top or where logs usually nest such things.
func (run loggedRun) field(keys ...string) *exact.Value {
	v := run.whole
	return cmp.Or(v.Like(keys...), v.Like("metadata").Like(keys...), v.Get("request").Like(keys...), v.Get("response").Like(keys...))
}

func (run loggedRun) date() *exact.Value {
	return run.field("date", "timestamp", "created_at", "created", "started_at", "start_time")
}

func (r *Recording) readRun(run loggedRun, options ImportOptions) error {
	if err := r.readMessages(run.messages); err != nil {
		return err
	}
	day := options.Today
	if when := run.date(); when != nil {
		var err error
		if day, err = dayOf(when); err != nil {
			return text.At("", int(when.Line), err)
		}
	}
	r.Recorded = day.Format(time.DateOnly)
	if r.Tools, _ = listedTools(run.field("tools", "functions")); r.Tools == nil {
		r.Tools = options.Tools
	}
	for _, name := range []string{"model", "prompt", "tools", "tool", "dataset"} {
		v := cmp.Or(run.field("versions").Get(name), run.field(name+"_version"))
		if name == "model" || name == "dataset" {
			v = cmp.Or(v, run.field(name))
		}
		if v != nil && (v.Kind == exact.String || v.Kind == exact.Number) {
			r.SetVersions(map[string]string{name: v.Text})
		}
	}
	if r.System != "" && r.Versions["prompt"] == "" {
		r.Versions["prompt"] = digest(r.System)
	}
	r.SetVersions(options.Versions)
	labels := object("")
	for _, m := range run.whole.Items {
		if run.whole.Kind == exact.Object && m.Kind != exact.Array && len(m.Text) <= maxLabelBytes && len(messageLists(&m, 1)) == 0 && depth(&m) < maxInlineDepth {
			labels.Items = append(labels.Items, m)
		}
	}
	if len(labels.Items) > 0 {
		r.Labels = raw(&labels)
	}
	return nil
}

// SetVersions notes the versions of the model, prompt, tools, dataset or anything else.
func (r *Recording) SetVersions(versions map[string]string) {
	if r.Versions == nil {
		r.Versions = map[string]string{}
	}
	for name, version := range versions {
		if name = text.ID(name); name == "tool" {
			name = "tools"
		}
		r.Versions[name] = strings.TrimSpace(version)
	}
}

// dayOf reads a date, a timestamp, or Unix time in any unit from seconds to nanoseconds.
func dayOf(v *exact.Value) (time.Time, error) {
	s := strings.TrimSpace(v.Text)
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 1e8 && n < 1e19 {
		for n >= 1e11 {
			n /= 1000
		}
		return time.Unix(int64(n), 0).UTC(), nil
	}
	if len(s) > len(time.DateOnly) && strings.ContainsAny(s[10:11], "T ") && strings.Contains(s[10:], ":") && !strings.Contains(s[:10], " ") {
		s = s[:10]
	}
	return text.Date(s)
}
