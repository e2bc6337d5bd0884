#!/usr/bin/env bash
# Builds the release archives and their checksums.
# usage: scripts/release.sh VERSION [OUT_DIR [OS/ARCH...]]
set -euo pipefail

version=${1:?usage: scripts/release.sh VERSION [OUT_DIR [OS/ARCH...]]}
out=${2:-dist}
targets=("${@:3}")
[ ${#targets[@]} -gt 0 ] || targets=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64)

mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The binary holds its libraries' code, so their licences travel with it.
licences() {
  printf '== Go ==\n\n'
  cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo "See the Go distribution."
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/fitproof | sort -u |
    while read -r module dir; do
      printf '\n== %s ==\n\n' "$module"
      find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
    done
}

archives=()
for target in "${targets[@]}"; do
  export CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/}
  name=fitproof_${version}_${GOOS}_${GOARCH}
  mkdir "$stage/$name"
  go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/fitproof
  cp -R README.md docs "$stage/$name/"
  licences >"$stage/$name/THIRD-PARTY-LICENCES.txt"
  COPYFILE_DISABLE=1 tar -C "$stage" -czf "$stage/$name.tar.gz" "$name"
  archives+=("$name.tar.gz")
done

cd "$stage"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi >SHA256SUMS
mv "${archives[@]}" SHA256SUMS "$out/"
cat "$out/SHA256SUMS"
