#!/usr/bin/env bash
# Prints the licences and notices of Go, and of each module that frepl links for this GOOS and GOARCH.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C

notices_in() {
	find "$1" -maxdepth 1 -type f \
		\( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) ! -name '*.go' | sort
}

# show NAME ROOT prints the files whose paths it reads.
show() {
	while read -r file; do
		printf '\n\n======== %s: %s ========\n\n' "$1" "${file#"$2"/}"
		cat "$file"
	done
}

echo "frepl is built with the software below, under these terms."
goroot=$(go env GOROOT)
printf '%s\n' "$goroot/LICENSE" "$goroot/PATENTS" | show "Go $(go env GOVERSION)" "$goroot"

format='{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}'
packages=$(CGO_ENABLED=0 go list -deps -f "$format" ./cmd/frepl)
cut -d'|' -f1,2 <<<"$packages" | sort -u | while IFS='|' read -r module root; do
	[ -n "$(notices_in "$root")" ] || { echo "$module has no licence file" >&2; exit 1; }
	# Code that a module took from elsewhere has its own notice, in the package's folder or in one above it.
	grep -F "$module|" <<<"$packages" | cut -d'|' -f3 | while read -r folder; do
		while [[ $folder == "$root"* ]]; do
			notices_in "$folder"
			folder=$(dirname "$folder")
		done
	done | sort -u | show "$module" "$root"
done
