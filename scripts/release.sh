#!/usr/bin/env bash
# Builds the release archives of the last commit, with their checksums, in dist/ or in the folder given. It needs Go and git.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:-$repository/dist}"
out=$(cd "${1:-$repository/dist}" && pwd)

# A fresh clone makes sure that the binaries hold the commit that they name, and no local edits.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q "$repository" "$work/source"
cd "$work/source"
version=$(git describe --tags --always)

archives=()
for os in linux darwin windows; do
	for arch in amd64 arm64; do
		binary=frepl format=tar.gz
		[ $os != windows ] || binary=frepl.exe format=zip
		CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$work/$binary" ./cmd/frepl
		name=frepl-$version-$os-$arch
		GOOS=$os GOARCH=$arch scripts/notices.sh >"$work/NOTICES.txt"
		git archive --prefix="$name/" --add-file="$work/$binary" --add-file="$work/NOTICES.txt" -o "$work/$name.$format" \
			HEAD README.md CHANGELOG.md CONTRIBUTING.md docs scripts tutorials
		archives+=("$name.$format")
	done
done
for archive in "${archives[@]}"; do mv "$work/$archive" "$out"; done
cd "$out"
shasum -a 256 "${archives[@]}" | tee "frepl-$version.sha256"
