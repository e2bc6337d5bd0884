package harness

func deepEval() Framework {
	return Framework{
		ID: "deepeval", Name: "DeepEval", NativeRecord: true,
		callCheck: "ToolCorrectnessMetric", shapeCheck: "JsonCorrectnessMetric",
		record: "test_run_*.json",
		rows:   deepEvalRows,
		open: func(e *Environment, file string) []string {
			return []string{"env", "DEEPEVAL_TELEMETRY_OPT_OUT=1", e.program("deepeval"), "inspect", file}
		},
	}
}

func deepEvalRows(_ *Environment, file string) ([]row, error) {
	var run struct {
		TestCases []struct {
			Input       string
			Success     bool
			MetricsData []struct {
				Name, Reason, Error string
				Success             bool
			}
		}
	}
	if err := decode(file, &run); err != nil {
		return nil, err
	}
	var rows []row
	for _, testCase := range run.TestCases {
		r := row{id: testCase.Input}
		for _, metric := range testCase.MetricsData {
			if metric.Name == "proof" {
				r.passed, r.explanation, r.crash = testCase.Success && metric.Success, metric.Reason, metric.Error
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
}
