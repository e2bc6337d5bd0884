#!/usr/bin/env bash
# Times `fitproof sensitivity` on the shipped evidence, and on a million samples of 50 candidates by 20 gates.
#
# usage: bench/sensitivity.sh [BASELINE]
#
# BASELINE is a command to time beside the second, such as a numpy script for the same matrix.
# Needs Go, hyperfine and GNU time.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fitproof=$work/fitproof
(cd "$(dirname "$0")/.." && go build -o "$fitproof" ./cmd/fitproof)

# Levels 0, 1 and 2, row by row from the minimal standard generator, so that any language can rebuild them.
awk 'BEGIN {
  x = 12345
  printf "Option"
  for (g = 1; g <= 20; g++) printf ",g%02d", g
  for (c = 1; c <= 50; c++) {
    printf "\nc%02d", c
    for (g = 1; g <= 20; g++) { x = x * 48271 % 2147483647; printf ",%d", x % 3 }
  }
  print ""
}' >"$work/matrix.csv"
"$fitproof" import "$work/matrix.csv" --out "$work/large" >/dev/null
large=("$fitproof" sensitivity --samples 1000000 --format json
  --evidence "$work/large/framework_evidence.json" --config "$work/large/fitproof.toml")

(cd "$work" && hyperfine --shell none --warmup 3 --command-name 'shipped evidence' "$fitproof sensitivity")
hyperfine --shell none --warmup 1 --runs 10 --command-name '50 by 20, a million samples' "${large[*]}" ${1:+"$1"}
env time --format 'Peak memory of the million samples: %M KiB' "${large[@]}" >/dev/null
