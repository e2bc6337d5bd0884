package harness

func langWatchScenario() Framework {
	return Framework{
		ID: "langwatch-scenario", Name: "LangWatch Scenario",
		callCheck: "state.tool_calls()", shapeCheck: "a pattern over state.last_agent_message()",
		record: "scenario-results.json",
		rows:   scenarioRows,
		open: func(e *Environment, file string) []string {
			return []string{e.python, "-m", "json.tool", file}
		},
	}
}

func scenarioRows(_ *Environment, file string) ([]row, error) {
	var runs []struct {
		Name, Error string
		Result      struct {
			Success   bool
			Reasoning string
		}
	}
	if err := decode(file, &runs); err != nil {
		return nil, err
	}
	var rows []row
	for _, run := range runs {
		rows = append(rows, row{id: run.Name, passed: run.Result.Success, explanation: run.Result.Reasoning, crash: run.Error})
	}
	return rows, nil
}
