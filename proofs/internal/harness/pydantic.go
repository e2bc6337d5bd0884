package harness

func pydanticEvals() Framework {
	const printReport = "import sys; from pydantic_evals.reporting import EvaluationReportAdapter as A; " +
		"A.validate_json(open(sys.argv[1]).read()).print(include_reasons=True)"
	return Framework{
		ID: "pydantic-evals", Name: "Pydantic Evals",
		callCheck: "ToolCorrectness and ArgumentCorrectness", shapeCheck: "IsInstance with a Pydantic model",
		record: "report.json",
		rows:   pydanticRows,
		open: func(e *Environment, file string) []string {
			return []string{e.python, "-c", printReport, file}
		},
	}
}

func pydanticRows(_ *Environment, file string) ([]row, error) {
	type failure struct {
		Name    string
		Message string `json:"error_message"`
	}
	var report struct {
		Cases []struct {
			Name       string
			Assertions map[string]struct {
				Value  bool
				Reason string
			}
			// A case whose evaluator crashed has no failed assertion, and so looks like a pass.
			EvaluatorFailures []failure `json:"evaluator_failures"`
		}
		Failures []failure
	}
	if err := decode(file, &report); err != nil {
		return nil, err
	}
	var rows []row
	for _, c := range report.Cases {
		r := row{id: c.Name, passed: c.Assertions["Proof"].Value, explanation: c.Assertions["Proof"].Reason}
		for _, f := range c.EvaluatorFailures {
			r.crash = "evaluator error: " + f.Message
		}
		rows = append(rows, r)
	}
	for _, f := range report.Failures {
		rows = append(rows, row{id: f.Name, crash: "task error: " + f.Message})
	}
	return rows, nil
}
