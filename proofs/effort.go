package proofs

import "slices"

// attempts lists the runs of a harness that the team writes, newest first. One that was killed counts too.
func attempts(dir, candidate string) ([]Result, error) {
	var found []Result
	for m, err := range storedRuns(dir) {
		if err != nil {
			return nil, err
		}
		if r := m.Result; r != nil && r.Candidate == candidate && r.Effort != nil {
			found = append(found, *r)
		}
	}
	return found, nil
}

// tallyEffort adds this attempt to the earlier ones. The runs are part of the effort, so the larger of the two totals counts.
func (r *Result) tallyEffort(o Options) error {
	all, err := attempts(o.Dir, r.Candidate)
	earlier := slices.DeleteFunc(all, func(a Result) bool { return a.Dir >= r.Dir })
	e := r.Effort
	e.Attempt, e.SelfReportedSeconds, e.RunSeconds, e.BudgetSeconds = len(earlier)+1, e.SpentSeconds, r.Seconds, o.DebugBudget.Seconds()
	inTime := false
	for _, a := range earlier {
		e.SelfReportedSeconds += a.Effort.SpentSeconds
		e.RunSeconds += a.Seconds
		inTime = inTime || a.Verdict == Reached && a.Effort.total() <= e.BudgetSeconds
	}
	e.UsedUp = o.DebugBudget > 0 && !inTime && e.total() > e.BudgetSeconds
	return err
}

func (e *Effort) total() float64 { return max(e.SelfReportedSeconds, e.RunSeconds) }
