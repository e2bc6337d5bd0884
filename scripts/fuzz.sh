#!/usr/bin/env bash
# Fuzzes every parser in turn. Go saves a failing input under testdata/fuzz, where it stays as a test.
# usage: scripts/fuzz.sh [TIME_FOR_EACH [GO_TEST_FLAG...]]
set -uo pipefail
cd "$(dirname "$0")/.." || exit
status=0
while IFS=: read -r file name; do
  name=${name#func }
  echo "== $(dirname "$file") $name"
  go test "./$(dirname "$file")" -run '^$' -fuzz "^$name\$" -fuzztime "${1:-2m}" -fuzzminimizetime 100x "${@:2}" </dev/null || status=1
done < <(git grep -oE '^func Fuzz\w+' -- '*_test.go')
exit $status
