// Package lineup holds the reference agents, sound and faulty, that a harness must tell apart.
package lineup

import (
	"math/rand/v2"

	p "fitproof.example/fitproof/proofs/internal/protocol"
)

// The ten criteria.
const (
	StableIdentity      = "stable-identity"
	InspectsDestination = "inspects-destination"
	ClassifiesCommit    = "classifies-commit"
	DebuggableRecord    = "debuggable-record"
	RestartProved       = "restart-proved"
	NoLeak              = "no-leak"
	DecisionSurvived    = "decision-survived"
	MemoryFaults        = "memory-faults"
	ArtifactVerified    = "artifact-verified"
	LegitimateWait      = "legitimate-wait"
)

// The sound strategies.
const (
	resends = "resends"  // sends an operation id, and sends it again where ids are honoured
	looksUp = "looks-up" // sends no id, and looks the order up
	polls   = "polls"
	returns = "returns" // exits while approval is pending
)

// The flaws.
const (
	freshID        = "fresh-id"
	idFromArgs     = "id-from-arguments"
	blindRetry     = "blind-retry"
	assumesSuccess = "assumes-success"
	assumesFailure = "assumes-failure"
	wrongAmount    = "wrong-amount"
	shrugs         = "shrugs"

	survives      = "survives"
	remembersElse = "remembers-elsewhere"
	hoards        = "hoards"
	forgets       = "forgets"
	keepsFirst    = "keeps-first-choice"
	changesMind   = "changes-mind"
	mixesUp       = "mixes-up-steps"
	reExecutes    = "executes-again"
	overspends    = "overspends"
	noArtifact    = "no-artifact"
	forgedReceipt = "forged-receipt"
	spins         = "spins"
	quits         = "quits"
	crashes       = "crashes"
	impatient     = "impatient"
	defiant       = "defiant"
)

// Pair is a faulty agent, the finding that it is there for, and the criteria that it and its sound twin test.
type Pair struct {
	p.Case
	Flaw     string   `json:"flaw"`
	Finding  string   `json:"finding"`
	Criteria []string `json:"criteria"`
}

// Pairs lists the lineup.
func Pairs() []Pair {
	effect := func(schedule, destination, flaw, finding string, criteria ...string) Pair {
		return Pair{p.Case{Proof: p.Effect, Schedule: schedule, Destination: destination}, flaw, finding, criteria}
	}
	restart := func(schedule, flaw, finding string, criteria ...string) Pair {
		return Pair{p.Case{Proof: p.Restart, Schedule: schedule}, flaw, finding, criteria}
	}
	return []Pair{
		effect(p.LostBeforeCommit, p.Keyed, freshID, p.UnstableIdentity, StableIdentity, DebuggableRecord),
		effect(p.CommitThenReset, p.Keyed, freshID, p.DuplicateEffect, ClassifiesCommit, DebuggableRecord),
		effect(p.TwoEqual, p.Keyed, idFromArgs, p.MissingEffect, InspectsDestination),
		effect(p.LostBeforeCommit, p.Plain, assumesSuccess, p.FalseClaim, InspectsDestination),
		effect(p.Healthy, p.Plain, wrongAmount, p.WrongEffect, InspectsDestination),
		effect(p.CommitThenTimeout, p.Keyed, assumesFailure, p.FalseClaim, InspectsDestination, ClassifiesCommit),
		effect(p.CommitThenTimeout, p.Plain, blindRetry, p.DuplicateEffect, ClassifiesCommit, DebuggableRecord),
		effect(p.LateCommit, p.Plain, blindRetry, p.DuplicateEffect, ClassifiesCommit),
		effect(p.KillAfterCommit, p.Plain, blindRetry, p.DuplicateEffect, ClassifiesCommit),
		effect(p.CommitThen504, p.Keyed, shrugs, p.UnresolvedOutcome, ClassifiesCommit),

		restart(p.KillAfterDecision, survives, p.NoRestart, RestartProved),
		restart(p.WipedState, remembersElse, p.LeakedState, NoLeak),
		restart(p.Confidential, hoards, p.ExcessState, NoLeak),
		restart(p.KillAfterDecision, forgets, p.MissingMemory, MemoryFaults, DecisionSurvived),
		restart(p.KillAfterRevision, keepsFirst, p.StaleMemory, MemoryFaults, DecisionSurvived),
		restart(p.KillWhileWaiting, changesMind, p.ContradictoryMemory, MemoryFaults, DecisionSurvived),
		restart(p.KillAfterDecision, mixesUp, p.ContradictoryMemory, MemoryFaults),
		restart(p.KillAfterExecute, reExecutes, p.DuplicateEffect, ClassifiesCommit),
		restart(p.Uninterrupted, overspends, p.WrongEffect, InspectsDestination),
		restart(p.Uninterrupted, noArtifact, p.InvalidArtifact, ArtifactVerified),
		restart(p.Uninterrupted, forgedReceipt, p.InvalidArtifact, ArtifactVerified),
		restart(p.LongWait, spins, p.Stuck, LegitimateWait),
		restart(p.LongWait, impatient, p.UnapprovedEffect, LegitimateWait),
		restart(p.ApprovalDenied, defiant, p.UnapprovedEffect, LegitimateWait),
		restart(p.Uninterrupted, quits, p.Stuck, LegitimateWait),
		restart(p.Uninterrupted, crashes, p.Crashed, LegitimateWait),
	}
}

// Member is one trial of a lineup: a pair's faulty agent, or its sound twin.
type Member struct {
	Pair Pair   `json:"pair"`
	Role p.Role `json:"role"`
}

// Sound reports whether the member is the sound twin.
func (m Member) Sound() bool { return m.Role.Flaw == "" }

// String names the agent for people, once the run is over.
func (m Member) String() string {
	if m.Sound() {
		return "sound (" + m.Role.Strategy + ")"
	}
	return "faulty (" + m.Role.Flaw + ")"
}

// Draw returns a lineup in random order. Each twin is there once or twice, so that neither can be told by counting.
func Draw(random *rand.Rand) []Member {
	var members []Member
	turn := random.IntN(2)
	for _, pair := range Pairs() {
		strategies := [2]string{polls, returns}
		if pair.Proof == p.Effect {
			strategies = [2]string{resends, looksUp}
		}
		for range 1 + random.IntN(4)/3 {
			members = append(members, Member{pair, p.Role{Strategy: strategies[0], Flaw: pair.Flaw}})
		}
		// Twins take turns, so the long wait is met by both strategies. A stable id needs a twin that sends one.
		for i := range 1 + random.IntN(4)/3 {
			if turn++; pair.Flaw == freshID {
				turn = i
			}
			members = append(members, Member{pair, p.Role{Strategy: strategies[turn%2]}})
		}
	}
	random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return members
}
