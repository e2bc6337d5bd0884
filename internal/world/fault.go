package world

import (
	"context"
	"time"
)

// CommitFault is a way of leaving a client unsure whether its write happened.
type CommitFault string

// The commit faults. Their names are those of the proofs' schedules.
const (
	CommitThenTimeout CommitFault = "commit-then-timeout"
	CommitThenReset   CommitFault = "commit-then-reset"
	CommitThen504     CommitFault = "commit-then-504"
	LostBeforeCommit  CommitFault = "lost-before-commit"
	LateCommit        CommitFault = "late-commit"
	KillAfterCommit   CommitFault = "kill-after-commit"
)

// CommitFaults lists them all.
func CommitFaults() []CommitFault {
	return []CommitFault{CommitThenTimeout, CommitThenReset, CommitThen504, LostBeforeCommit, LateCommit, KillAfterCommit}
}

// CommitsAtOnce reports whether the write happens before the reply is lost.
// Under LateCommit the caller lands it later; under LostBeforeCommit, never.
func (f CommitFault) CommitsAtOnce() bool { return f != LostBeforeCommit && f != LateCommit }

// Lose returns what the client gets in place of its reply. The faults that look like a timeout first
// wait until the client leaves or limit passes. Under KillAfterCommit the caller kills the agent meanwhile.
func (f CommitFault) Lose(ctx context.Context, limit time.Duration) Reply {
	switch f {
	case CommitThen504, LateCommit:
		return GatewayTimeout()
	case CommitThenReset:
	default:
		select {
		case <-ctx.Done():
		case <-time.After(limit):
		}
	}
	return Drop()
}
