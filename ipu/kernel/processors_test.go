package kernel

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"frepl/internal/snapshot"
)

const workloadSide = 64

// workloads has a call of each kind of kernel, on four arrays of workloadSide² elements. The result is in the first.
func workloads() map[string]arrayRoutine {
	const side = workloadSide
	all := arrayRoutines()
	product := func(half bool) arrayRoutine {
		return func(l level, w, x, y, _ []float32) {
			m := Product{Batch: 1, M: side, K: side, N: side, C: w, HalfPartials: half}
			m.A, m.B = Matrix{Data: x, RowStride: side, ColStride: 1}, Matrix{Data: y, RowStride: side, ColStride: 1}
			contraction{Product: m, level: l, term: productTerm}.run(nil)
		}
	}
	all["matMul"], all["matMul, half partials"] = product(false), product(true)
	rows := evenCuts(side, side)
	all["sum of rows"] = func(l level, w, x, _, _ []float32) { l.reduceSegments(Sum, w[:side], x, rows, 0) }
	all["max of rows"] = func(l level, w, x, _, _ []float32) { l.reduceSegments(Maximum, w[:side], x, rows, 0) }
	all["transpose"] = func(l level, w, x, _, _ []float32) {
		shape := []int{side, side}
		l.copy(nil, Strided{Words(w), 0, shape, []int{side, 1}}, Strided{Words(x), 0, shape, []int{1, side}})
	}
	return all
}

// exactInputs lie between -4 and 4. They are made from integers, so that every processor gets the same.
func exactInputs() (w, x, y, z []float32) {
	const n = workloadSide * workloadSide
	source, all := rand.NewPCG(1, 2), make([]float32, 4*n)
	for i := range all {
		all[i] = float32(int32(source.Uint64())) / (1 << 29)
	}
	return all[:n], all[n : 2*n], all[2*n : 3*n], all[3*n:]
}

// The other tests compare each routine with its twin on one processor. That would miss a twin that differs between
// processors, as it does if Go fuses a product with a sum, which it may on arm64.
func TestEveryProcessorGivesTheSameBits(t *testing.T) {
	var sums strings.Builder
	routines := workloads()
	for _, name := range slices.Sorted(maps.Keys(routines)) {
		w, x, y, z := exactInputs()
		routines[name](host, w, x, y, z)
		var result []byte
		for _, value := range w {
			if value == value { // a NaN's bits are left open
				result = binary.LittleEndian.AppendUint32(result, toBits(value))
			}
		}
		fmt.Fprintf(&sums, "%08x %s\n", crc32.ChecksumIEEE(result), name)
	}
	snapshot.Check(t, "testdata/checksums.txt", sums.String())
}

var marked = flag.String("marked", "", "the workloads, between semicolons, that TestMarkedForCounting runs")

// TestMarkedForCounting is for scripts/count-instructions.sh, which counts what runs between the two marks.
func TestMarkedForCounting(t *testing.T) {
	if *marked == "" {
		t.Skip("scripts/count-instructions.sh runs it")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for name := range strings.SplitSeq(*marked, ";") {
		routine := workloads()[name]
		var results [][]float32
		for _, l := range []level{levelGo, host} {
			w, x, y, z := exactInputs()
			startCounting()
			routine(l, w, x, y, z)
			stopCounting()
			results = append(results, w)
		}
		checkBits(t, results[1], results[0], name)
	}
}

//go:noinline
func startCounting() {}

//go:noinline
func stopCounting() {}
