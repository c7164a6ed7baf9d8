package window

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type term struct{ output, tap, input int }

// byDefinition tries every output with every tap.
func byDefinition(a Axis) (terms []term) {
	for output := range a.Out {
		for tap := range a.Kernel {
			position := output*a.Stride + tap*a.Dilation + a.Offset
			if position >= 0 && position%a.Spacing == 0 && position/a.Spacing < a.In {
				terms = append(terms, term{output, tap, position / a.Spacing})
			}
		}
	}
	return terms
}

func byTaps(a Axis) (terms []term) {
	for output := range a.Out {
		taps := a.TapsOf(output)
		for i := range taps.Count {
			terms = append(terms, term{output, taps.First + i*a.TapStep(), taps.Input + i*a.InputStep()})
		}
	}
	return terms
}

func randomAxis(r *rand.Rand) Axis {
	return Axis{
		In: r.IntN(9), Out: 1 + r.IntN(9), Kernel: 1 + r.IntN(5),
		Stride: 1 + r.IntN(4), Dilation: (1 + r.IntN(4)) * (1 - 2*r.IntN(2)), Offset: r.IntN(13) - 6, Spacing: 1 + r.IntN(4),
	}
}

func TestTapsFollowTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		a := randomAxis(r)
		want := byDefinition(a)
		if got := byTaps(a); !slices.Equal(got, want) || a.Terms() != len(want) {
			t.Fatalf("%+v has the terms %v, want %v", a, got, want)
		}
		back := byDefinition(a.Transposed())
		for _, w := range want {
			if len(back) != len(want) || !slices.Contains(back, term{w.input, w.tap, w.output}) {
				t.Fatalf("%+v: the transposed terms %v do not mirror %v", a, back, want)
			}
		}
	}
}

func TestAPartHasTheSameTerms(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	within := func(n int) Span {
		begin := r.IntN(n)
		return Span{begin, begin + 1 + r.IntN(n-begin)}
	}
	for range 3000 {
		a := randomAxis(r)
		outputs, taps := within(a.Out), within(a.Kernel)
		reach := a.Reach(outputs, taps)
		var want []term
		for _, w := range byDefinition(a) {
			if w.output >= outputs.Begin && w.output < outputs.End && w.tap >= taps.Begin && w.tap < taps.End {
				want = append(want, term{w.output - outputs.Begin, w.tap - taps.Begin, w.input - reach.Begin})
			}
		}
		if got := byTaps(a.Part(outputs, taps)); !slices.Equal(got, want) {
			t.Fatalf("outputs %v and taps %v of %+v have the terms %v, want %v", outputs, taps, a, got, want)
		}
		if widest := a.WidestReach(outputs.Len(), taps.Len()); reach.Len() > widest {
			t.Fatalf("%+v reaches %v, which is more than %d", a, reach, widest)
		}
	}
}
