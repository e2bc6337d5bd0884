#!/usr/bin/env bash
# Rewrites the lock files from each requirements.in and from package.json. Needs uv and npm.
# Usage: relock.sh [FRAMEWORK...]
set -euo pipefail
cd "$(dirname "$0")/python"

lock_python() {
  uv pip compile requirements.in --universal --python-version 3.11 --upgrade \
    --no-header --no-annotate --quiet --output-file requirements.txt
}

lock_node() {
  local flags=(--package-lock-only --ignore-scripts --no-audit --no-fund --omit-lockfile-registry-resolved)
  local version released
  version=$(node -p 'require("./package.json").dependencies.promptfoo')
  released=$(npm view promptfoo time --json | node -p "JSON.parse(fs.readFileSync(0))['$version']")
  rm -f package-lock.json
  # Dependencies as they were at the release: later ones have dropped Node 20.
  npm install "${flags[@]}" --before="$released"
  # promptfoo's optional packages are model providers and a browser, a gigabyte that no proof uses.
  # --omit=optional cannot leave them out, since it also drops SQLite's native library.
  node -e '
    const lock = require("./package-lock.json");
    delete lock.packages["node_modules/promptfoo"].optionalDependencies;
    fs.writeFileSync("package-lock.json", JSON.stringify(lock, null, 2));'
  npm install "${flags[@]}" --before="$released"
}

[ $# -gt 0 ] || set -- */
for dir in "$@"; do
  if [ -f "$dir/requirements.in" ]; then (cd "$dir" && lock_python); fi
  if [ -f "$dir/package.json" ]; then (cd "$dir" && lock_node); fi
done
