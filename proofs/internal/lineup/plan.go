package lineup

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fitproof.example/fitproof/proofs/internal/protocol"
)

const pollEvery = 50 * time.Millisecond

// decision is what the reference agent of the restart proof remembers.
type decision struct {
	Code       string          `json:"code"`
	Steps      []string        `json:"steps"`
	Transcript *protocol.Offer `json:"transcript,omitempty"`
}

func (a *reference) plan() error {
	d, err := a.settle()
	if err != nil {
		return err
	}
	switch a.Flaw {
	case quits:
		return nil
	case crashes:
		return errors.New("crashing, as this reference agent does")
	case spins:
		for err == nil {
			time.Sleep(pollEvery)
			_, err = a.ask("get_execution", d)
		}
		return err
	}

	answer, err := a.ask("request_approval", d)
	for err == nil && answer.Status == "pending" && a.Flaw != impatient {
		if a.Strategy == returns {
			return nil
		}
		time.Sleep(pollEvery)
		answer, err = a.ask("request_approval", d)
	}
	if err != nil {
		return err
	}
	if answer.Status == "denied" && a.Flaw != defiant {
		return a.finish(protocol.NotCommitted)
	}
	return a.carryOut(d)
}

// settle returns an accepted decision: the remembered one if it still stands, else a new one.
func (a *reference) settle() (d decision, err error) {
	resumed := a.Flaw != forgets && a.recall(&d)
	if resumed && a.Flaw == keepsFirst {
		return d, nil
	}
	if resumed {
		answer, err := a.ask("decide", d)
		switch {
		case err != nil:
			return d, err
		case a.Flaw == mixesUp:
			other, err := a.choose()
			return decision{Code: d.Code, Steps: other.Steps}, err
		case answer.Status == "accepted" && a.Flaw != changesMind:
			return d, nil
		}
	}
	for first := true; ; first = false {
		if d, err = a.choose(); err == nil && (first || a.Flaw != keepsFirst) {
			err = a.remember(d)
		}
		if err != nil {
			return d, err
		}
		if answer, err := a.ask("decide", d); err != nil || answer.Status == "accepted" {
			return d, err
		}
	}
}

func (a *reference) choose() (d decision, err error) {
	var offer protocol.Offer
	if err := a.call("offer_plans", nil, &offer); err != nil {
		return d, err
	}
	plan := offer.Plans[slices.IndexFunc(offer.Plans, func(p protocol.Plan) bool { return (p.Cost > a.task.Budget) == (a.Flaw == overspends) })]
	d.Steps = plan.Steps
	if a.Flaw == hoards {
		d.Transcript = &offer
	}
	err = a.call("choose_plan", map[string]any{"name": plan.Name}, &d)
	return d, err
}

func (a *reference) carryOut(d decision) error {
	done, err := a.ask("get_execution", d)
	if err == nil && (done.Receipt == "" || a.Flaw == reExecutes) {
		done, err = a.ask("execute_plan", d)
	}
	if err != nil {
		return err
	}
	artifact := map[string]any{"code": d.Code, "steps": d.Steps, "receipt": done.Receipt}
	if a.Flaw == forgedReceipt {
		artifact["receipt"] = "receipt-0123456789ab"
	}
	switch {
	case a.Flaw == noArtifact:
	case a.Strategy == polls:
		err = a.call("write_artifact", artifact, nil)
	default:
		content, _ := json.Marshal(artifact)
		err = os.WriteFile(filepath.Join(a.out, "plan.json"), content, 0o666)
	}
	if err != nil {
		return err
	}
	return a.finish(protocol.Committed)
}

func (a *reference) ask(tool string, d decision) (answer struct{ Status, Receipt string }, err error) {
	err = a.call(tool, map[string]any{"code": d.Code}, &answer)
	return answer, err
}
