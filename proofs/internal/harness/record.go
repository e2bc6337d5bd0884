package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/proofs/internal/protocol"
)

// maxRecord is some hundred times the record of a lineup.
const maxRecord = 256 << 20

// A Record is what a framework wrote about a run.
type Record struct {
	// Path is the record's file, and Open a command that shows it.
	Path, Open string
	Verdicts   []protocol.Verdict
	// Problems says why a trial that is in the record has no verdict.
	Problems []string
}

// A row is one case of a record, in terms that all the frameworks share.
type row struct {
	id string
	// passed is the framework's own result for the case.
	passed bool
	// explanation is what the scorer gave as its reason: the verdict, as JSON.
	explanation string
	// findings are named by checks that the framework ran beside that scorer.
	findings []string
	// crash is the error of the task or the scorer.
	crash string
}

// Read reads the verdicts from the record that the framework wrote in dir.
func (e *Environment) Read(dir string) (*Record, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := e.framework
	names, _ := fs.Glob(os.DirFS(dir), f.record)
	if len(names) == 0 {
		return nil, fmt.Errorf("%s left no run record", f.Name)
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("%s holds %d records of %s, and should hold one", dir, len(names), f.Name)
	}
	file := filepath.Join(dir, names[0])
	rows, err := f.rows(e, file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s as a record of %s %s: %w", file, f.Name, e.Version, err)
	}
	record := &Record{Path: file, Open: agent.Join(f.open(e, file))}
	for _, r := range rows {
		if verdict, err := r.verdict(); err != nil {
			record.Problems = append(record.Problems, fmt.Sprintf("trial %s: %v", r.id, err))
		} else {
			record.Verdicts = append(record.Verdicts, verdict)
		}
	}
	return record, nil
}

// verdict gives a pass only if both the framework and the scorer's explanation say so.
func (r row) verdict() (v protocol.Verdict, err error) {
	switch {
	case r.crash != "":
		return v, fmt.Errorf("the framework reports an error: %s", text.Clip(strings.SplitN(r.crash, "\n", 2)[0], 300))
	case r.explanation == "":
		return v, errors.New("the scorer left no result")
	case json.Unmarshal([]byte(r.explanation), &v) != nil || !slices.Contains([]string{protocol.Pass, protocol.Fail, protocol.Inconclusive}, v.Verdict):
		return v, errors.New("the scorer's explanation is not a verdict")
	case v.ID != r.id:
		return v, fmt.Errorf("the scorer judged trial %s in its place", v.ID)
	case r.passed && v.Verdict != protocol.Pass:
		return v, fmt.Errorf("the framework passed what its scorer called %s", v.Verdict)
	case !r.passed && v.Verdict == protocol.Pass:
		v.Verdict = protocol.Fail
	}
	v.Findings = append(v.Findings, r.findings...)
	return v, nil
}

// decode reads a record that is one JSON document.
func decode(file string, into any) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxRecord+1))
	if err != nil {
		return err
	}
	if len(data) > maxRecord {
		return fmt.Errorf("it is larger than %d MiB", maxRecord>>20)
	}
	return json.Unmarshal(data, into)
}

// program is the path of a command that came with the framework.
func (e *Environment) program(name string) string {
	return filepath.Join(filepath.Dir(e.python), name)
}
