package harness

import "path/filepath"

func inspectAI() Framework {
	return Framework{
		ID: "inspect-ai", Name: "Inspect AI", NativeRecord: true,
		callCheck: "match()", shapeCheck: "pattern()",
		record: "*_proofs_*.json",
		rows:   inspectRows,
		open: func(e *Environment, file string) []string {
			return []string{e.program("inspect"), "view", "--log-dir", filepath.Dir(file)}
		},
	}
}

func inspectRows(_ *Environment, file string) ([]row, error) {
	var log struct {
		Samples []struct {
			ID     string
			Error  *struct{ Message string }
			Scores map[string]struct {
				Value       any
				Explanation string
			}
		}
	}
	if err := decode(file, &log); err != nil {
		return nil, err
	}
	var rows []row
	for _, sample := range log.Samples {
		score := sample.Scores["proof"]
		r := row{id: sample.ID, passed: score.Value == "C", explanation: score.Explanation}
		if sample.Error != nil {
			r.crash = "sample error: " + sample.Error.Message
		}
		rows = append(rows, r)
	}
	return rows, nil
}
