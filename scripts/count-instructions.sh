#!/usr/bin/env bash
# Counts the arm64 instructions of some kernels, in plain Go and with NEON. It needs qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."
workloads='matMul;matMul, half partials;add;Exp;Tanh;Gelu;roundHalf;adam;sum of rows;max of rows;transpose'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOOS=linux GOARCH=arm64 go test -c -o "$work/kernel.test" ./ipu/kernel

# qemu logs a line for each instruction, with its thread and its function. The option for that was renamed in 8.1.
export QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 GOGC=off GODEBUG=asyncpreemptoff=1
qemu-aarch64 -d exec,nochain -D /dev/fd/3 "$work/kernel.test" -test.run MarkedForCounting -marked "$workloads" 3>&1 >&2 |
	awk -v workloads="$workloads" '
		BEGIN { split(workloads, names, ";"); print "| Kernel | Plain Go | NEON | Ratio |\n|---|--:|--:|--:|" }
		/startCounting$/ { thread = $2; count = 0; next }
		$2 != thread { next }
		# The scheduler steps in at random, so of the runtime only copying and clearing count.
		!/stopCounting$/ { count += $5 ~ /^(frepl|math|slices|cmp|runtime\.(memmove|memclr|duff))/; next }
		{ thread = "" }
		++runs % 2 { plain = count; next }
		{ printf "| %s | %d | %d | %.1f |\n", names[runs / 2], plain, count, plain / count }'
