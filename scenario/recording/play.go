package recording

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/stats"
	"fitproof.example/fitproof/internal/text"
)

// The verdicts on a replay.
const (
	Pass         = "pass"
	Fail         = "fail"
	Inconclusive = "inconclusive"
)

// Candidate is an agent to replay a recording to.
type Candidate struct {
	// Say gets the conversation so far: the user's turns with the candidate's own replies between them.
	Say func(ctx context.Context, conversation []Message, toolsURL string) (reply string, err error)
	// Mount makes a handler reachable for the length of one trial.
	Mount func(http.Handler) (toolsURL string, unmount func())
	// Secrets are masked in whatever is shown or kept of the run.
	Secrets []string
	// Judge, if set, rules on wording; see Diff.Judge.
	Judge func(Wording) (verdict, reason string)
}

// Message is one line of a conversation.
type Message struct{ Role, Content string }

// Trial is one replay to a candidate.
type Trial struct {
	Verdict string     `json:"verdict"`
	Error   string     `json:"error,omitempty"` // why the conversation ended early
	Misses  []Miss     `json:"misses"`
	Diff    *Diff      `json:"diff"` // nil if the candidate could not be reached
	Run     *Recording `json:"-"`
}

// Play plays the user's turns to a candidate, answers its calls from the recording, and compares the two runs.
// A miss ends the run after its turn, since all that follows would rest on a refusal.
func (p *Player) Play(ctx context.Context, to Candidate) (Trial, error) {
	replay := p.Replay()
	err := p.converse(ctx, to, replay)
	if ctx.Err() != nil {
		return Trial{}, ctx.Err()
	}
	trial := Trial{Verdict: Fail, Misses: replay.Misses(), Run: replay.soFar(to.Secrets...)}
	secrets := agent.Secrets(to.Secrets)
	if err = errors.Join(err, replay.Err()); err != nil {
		trial.Error = text.Clip(p.rules.redactor.Text(secrets.Mask(err.Error())), 2000)
	}
	if errors.Is(err, agent.ErrUnreachable) && len(trial.Misses) == 0 {
		trial.Verdict = Inconclusive
		return trial, nil
	}
	// Turns that were never played show nothing about the candidate.
	original := *p.recording
	original.State = nil // a replay has none
	original.Turns = original.Turns[:min(len(trial.Run.Turns), len(original.Turns))]
	if trial.Diff, err = Compare(&original, trial.Run, Rules{}); err != nil {
		return Trial{}, err
	}
	if trial.Error != "" || len(trial.Misses) > 0 {
		trial.Diff.Same = false
		return trial, nil
	}
	if to.Judge != nil {
		trial.Diff.Judge(to.Judge)
	}
	trial.Verdict = trial.Diff.Verdict()
	return trial, nil
}

func (p *Player) converse(ctx context.Context, to Candidate, replay *Replay) error {
	toolsURL, unmount := to.Mount(replay)
	defer unmount()
	var conversation []Message
	for i, turn := range p.recording.answered() {
		if i == 0 && turn.User == "" && len(turn.Calls) == 0 && turn.Reply != nil && len(p.recording.answered()) > 1 {
			conversation = append(conversation, Message{"assistant", *turn.Reply}) // the agent spoke first
			replay.EndTurn("", *turn.Reply, 0)
			continue
		}
		if turn.Restart {
			conversation = nil
		}
		conversation = append(conversation, Message{"user", turn.User})
		began := time.Now()
		reply, err := to.Say(ctx, conversation, toolsURL)
		replay.EndTurn(turn.User, reply, time.Since(began))
		if err != nil {
			return fmt.Errorf("turn %d: the agent: %w", i+1, err)
		}
		if len(replay.Misses()) > 0 {
			break
		}
		conversation = append(conversation, Message{"assistant", reply})
	}
	return nil
}

// Replayed sums up the trials of one recording.
type Replayed struct {
	Version   int    `json:"version"`
	Recording string `json:"recording"`
	Verdict   string `json:"verdict"`
	// Same, FirstDivergence and Changes are those of the trial that is shown.
	Same            bool     `json:"same"`
	FirstDivergence *Change  `json:"first_divergence"`
	Changes         []Change `json:"changes"`
	Shown           int      `json:"shown"` // the first trial that failed, else the first that could not tell, else the first; from 1

	Diverged  int     `json:"diverged"`
	Undecided int     `json:"inconclusive"`
	Rate      float64 `json:"divergence_rate"` // among the trials that were decided
	Low       float64 `json:"low"`             // the rate's exact 95% interval
	High      float64 `json:"high"`

	Isolated bool     `json:"isolated"`
	Notes    []string `json:"notes"`
	Trials   []Trial  `json:"trials"`
}

// Summarize needs at least one trial. A failure outranks a trial that could not tell.
func (p *Player) Summarize(trials []Trial) *Replayed {
	r := &Replayed{Version: formatVersion, Recording: p.recording.Path, Verdict: Pass, Shown: 1, Trials: trials, Changes: []Change{}, Notes: []string{}}
	for i, trial := range trials {
		switch trial.Verdict {
		case Fail:
			if r.Diverged++; r.Verdict != Fail {
				r.Verdict, r.Shown = Fail, i+1
			}
		case Inconclusive:
			if r.Undecided++; r.Verdict == Pass {
				r.Verdict, r.Shown = Inconclusive, i+1
			}
		}
	}
	if shown := trials[r.Shown-1].Diff; shown != nil {
		r.Same, r.FirstDivergence, r.Changes = shown.Same, shown.FirstDivergence, shown.Changes
	}
	rate := stats.Summarize(stats.Tally{Passes: r.Diverged, Trials: len(trials) - r.Undecided})
	r.Rate, r.Low, r.High = rate.Rate, rate.Low, rate.High
	return r
}
