package proofs

import (
	"slices"
	"testing"
)

func TestARerunHidesNoFailure(t *testing.T) {
	whole := func(verdict string) *AgentRun {
		return &AgentRun{Trials: []Trial{{Schedule: "healthy", Verdict: Pass}, {Schedule: "late-commit", Verdict: verdict}}}
	}
	only := func(schedule, verdict string) *AgentRun {
		return &AgentRun{Partial: true, Trials: []Trial{{Schedule: schedule, Verdict: verdict}}}
	}
	for name, c := range map[string]struct {
		newestFirst []*AgentRun
		want        int
	}{
		"a part that passed":               {[]*AgentRun{only("healthy", Pass), whole(Fail)}, 1},
		"a part that could not tell":       {[]*AgentRun{only("healthy", Inconclusive), whole(Fail)}, 1},
		"a part that failed":               {[]*AgentRun{only("healthy", Fail), whole(Pass)}, 0},
		"another part passed since":        {[]*AgentRun{only("healthy", Pass), only("late-commit", Fail), whole(Pass)}, 1},
		"the same part passed since":       {[]*AgentRun{only("late-commit", Pass), only("late-commit", Fail), whole(Pass)}, 2},
		"the whole passed since":           {[]*AgentRun{whole(Pass), only("late-commit", Fail)}, 0},
		"only parts, and none that failed": {[]*AgentRun{only("healthy", Pass), only("late-commit", Pass)}, 0},
	} {
		if got := slices.Index(c.newestFirst, mostTelling(c.newestFirst)); got != c.want {
			t.Errorf("%s: run %d was taken, want %d", name, got, c.want)
		}
	}
}
