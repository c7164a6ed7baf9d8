#!/usr/bin/env bash
# Rewrites every expected output that tests compare: pictures, transcripts, the scripts' output, the reference and the fidelity pages.
set -euo pipefail
cd "$(dirname "$0")/.."
# A package takes part by importing internal/snapshot, which gives its tests the -update flag.
# With it, core/fidelity also builds its slow workloads.
packages=$(git grep -l internal/snapshot -- '*_test.go' | xargs -n1 dirname | sort -u | sed 's|^|./|')
# shellcheck disable=SC2086
go test $packages -update
