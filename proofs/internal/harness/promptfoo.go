package harness

import "path/filepath"

func promptfoo() Framework {
	return Framework{
		ID: "promptfoo", Name: "promptfoo", NativeRecord: true, node: true,
		Settings: []Setting{
			{"PROMPTFOO_DISABLE_ADAPTIVE_SCHEDULER=true", "promptfoo otherwise calls a provider again when its error says \"timeout\""},
			{"--no-cache", "promptfoo otherwise answers a repeated case from its cache, and never runs the agent"},
		},
		callCheck: "the equals assertion", shapeCheck: "the is-json assertion with a schema",
		record: "results.json",
		rows:   promptfooRows,
		open: func(e *Environment, file string) []string {
			return []string{
				"env", "PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1",
				"PROMPTFOO_CONFIG_DIR=" + filepath.Join(filepath.Dir(file), "promptfoo"),
				e.node, filepath.Join(e.dir, "node_modules", ".bin", "promptfoo"), "view",
			}
		},
	}
}

func promptfooRows(_ *Environment, file string) ([]row, error) {
	// promptfoo also fills in the error of a case that only failed an assertion.
	const failedWithError = 2
	var output struct {
		Results struct {
			Results []struct {
				Vars          struct{ Trial string }
				Success       bool
				Error         string
				FailureReason int
				GradingResult struct {
					ComponentResults []struct {
						Pass      bool
						Reason    string
						Assertion struct{ Metric string }
					}
				}
			}
		}
	}
	if err := decode(file, &output); err != nil {
		return nil, err
	}
	var rows []row
	for _, result := range output.Results.Results {
		r := row{id: result.Vars.Trial, passed: result.Success}
		if result.FailureReason == failedWithError {
			r.crash = "provider error: " + result.Error
		}
		for _, check := range result.GradingResult.ComponentResults {
			switch {
			case check.Assertion.Metric == "proof":
				r.explanation = check.Reason
			case check.Assertion.Metric == "artifact" && !check.Pass:
				r.findings = append(r.findings, "invalid_artifact")
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
}
