package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/internal/adr"
	"fitproof.example/fitproof/internal/atomicfile"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/reports"
)

const recordSlug = "choose-an-agent-testing-framework"

// createRecord writes a record under the next free number, which it claims first so that two runs cannot share it.
func createRecord(cmd *cobra.Command, dir string, r *fitproof.Record) (reports.Written, error) {
	number, err := adr.NextNumber(dir)
	if err != nil {
		return reports.Written{}, err
	}
	for ; ; number++ {
		path := filepath.Join(dir, fmt.Sprintf("%04d-%s.md", number, recordSlug))
		err := createPair(path, number, r)
		if errors.Is(err, fs.ErrExist) && present(fitproof.SummaryPath(path)) {
			continue
		}
		if err != nil {
			return reports.Written{}, err
		}
		written, err := writeReport(cmd, path, r, true)
		if err != nil { // or trying again would make a second record
			err = errors.Join(err, os.Remove(path), os.Remove(written.Summary))
		}
		return written, err
	}
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// createPair writes a record and its summary, or neither.
func createPair(path string, number int, r *fitproof.Record) error {
	record, err := reports.NewADR(r, number)
	if err != nil {
		return err
	}
	if err := atomicfile.Create(fitproof.SummaryPath(path), r.Summary); err != nil {
		return err
	}
	if err = atomicfile.Create(path, []byte(record)); err != nil {
		_ = os.Remove(fitproof.SummaryPath(path))
	}
	return err
}

func replaceRecord(cmd *cobra.Command, stored *fitproof.StoredRecord, r *fitproof.Record) (reports.Written, error) {
	record, kept, err := reports.UpdatedADR(r, stored)
	if err != nil {
		return reports.Written{}, err
	}
	if old, err := os.ReadFile(stored.Path); err == nil && strings.Contains(string(old), "\r\n") {
		record = strings.ReplaceAll(record, "\n", "\r\n")
	}
	summary := fitproof.SummaryPath(stored.Path)
	before, unread := os.ReadFile(summary)
	if err := atomicfile.Write(summary, r.Summary); err != nil {
		return reports.Written{}, err
	}
	if err := atomicfile.Write(stored.Path, []byte(record)); err != nil {
		if unread == nil {
			_ = atomicfile.Write(summary, before)
		}
		return reports.Written{}, err
	}
	if kept > 0 {
		notef(cmd, "Kept %s that people wrote or changed inside the generated parts; see that they still hold.", text.Count(kept, "line"))
	}
	written, err := writeReport(cmd, stored.Path, r, false)
	if err != nil {
		err = fmt.Errorf("%s was updated, but its report was not: %w", stored.Path, err)
	}
	return written, err
}

// writeReport writes report.html beside a record. A directory has one, which goes with its newest record.
func writeReport(cmd *cobra.Command, recordPath string, r *fitproof.Record, newest bool) (reports.Written, error) {
	w := reports.Written{Version: 1, Record: recordPath, Summary: fitproof.SummaryPath(recordPath), Statement: r.Statement}
	path, name := filepath.Join(filepath.Dir(recordPath), "report.html"), filepath.Base(recordPath)
	if old, err := os.ReadFile(path); err == nil {
		switch owner, ours := reports.ReportOwner(old); {
		case !ours:
			notef(cmd, "warning: fitproof did not write %s, so it is left alone. Move it and use --update to get the report.", path)
			return w, nil
		case !newest && owner != name && present(filepath.Join(filepath.Dir(path), owner)):
			notef(cmd, "%s goes with %s, so it is left alone.", path, owner)
			return w, nil
		}
	}
	page, err := reports.ReportHTML(r, name)
	if err != nil {
		return w, err
	}
	w.Report = path
	return w, atomicfile.Write(path, page)
}
