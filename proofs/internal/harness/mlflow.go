package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"fitproof.example/fitproof/internal/agent"
)

func mlflow() Framework {
	return Framework{
		ID: "mlflow", Name: "MLflow", NativeRecord: true,
		Settings: []Setting{
			{"MLFLOW_GENAI_EVAL_SKIP_TRACE_VALIDATION=true", "MLflow otherwise runs the first row twice, and records one trace"},
			{"MLFLOW_GENAI_EVAL_MAX_RETRIES=0", "MLflow otherwise runs a row again after an error that mentions 429"},
		},
		callCheck: "ToolCallCorrectness", shapeCheck: "RegexMatch",
		record: "mlflow.db",
		rows:   mlflowRows,
		open: func(e *Environment, file string) []string {
			return []string{"env", "MLFLOW_DISABLE_TELEMETRY=true", e.program("mlflow"), "ui", "--backend-store-uri", "sqlite:///" + file}
		},
	}
}

// mlflowQuery prints each trace's trial and assessment. The environment's Python has SQLite, and Go does not.
const mlflowQuery = `
import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in db.execute("""
    SELECT tag.value AS trial, a.value, a.rationale, a.error
    FROM trace_tags tag
    LEFT JOIN assessments a ON a.trace_id = tag.request_id AND a.name = 'proof' AND a.valid
    WHERE tag.key = 'trial'""")]))
db.close()  # which folds the write-ahead log into the one file
`

func mlflowRows(e *Environment, file string) ([]row, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, e.python, "-I", "-c", mlflowQuery, file)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, oneLine(agent.LastLines(stderr.String(), 1)))
	}
	var assessments []struct{ Trial, Value, Rationale, Error string }
	if err := json.Unmarshal(out, &assessments); err != nil {
		return nil, err
	}
	var rows []row
	for _, a := range assessments {
		rows = append(rows, row{id: a.Trial, passed: a.Value == "true", explanation: a.Rationale, crash: a.Error})
	}
	return rows, nil
}
