package ipu

import "testing"

// The expected outputs were computed apart from this code, from the generator's published definition.
func TestGeneratorIsTheChips(t *testing.T) {
	g := Generator{A: 0x0123456789abcdef, B: 0xfedcba9876543211}
	for _, want := range []uint64{0xfffffffffffffff8, 0xf77c0982a3a0a994, 0x935d5b7bcf804805} {
		if got := g.Next(); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}
