package ipu

import (
	"math"
	"math/bits"

	"frepl/ipu/dtype"
)

// Generator is one worker's random state: the chip's xoroshiro128 with its AOX output.
type Generator struct{ A, B uint64 }

// Next is one draw.
func (g *Generator) Next() uint64 {
	x, both := g.A^g.B, g.A&g.B
	g.A, g.B = bits.RotateLeft64(g.A, 55)^x^x<<14, bits.RotateLeft64(x, 36)
	return x ^ (bits.RotateLeft64(both, 1) | bits.RotateLeft64(both, 2))
}

// RandomState chooses between a device's two states.
type RandomState int

// The states, in the order in which they are saved.
const (
	Identical RandomState = iota // the same on every replica
	Differing
)

// Workers is the generators of some workers, in one of the states.
type Workers struct {
	State      RandomState
	Generators []Generator
}

// Draw is a worker's next 64 random bits. On replica 0 both states start equal, so the differing one's
// draws are scrambled. Otherwise a dropout would replay the draws that made the weights.
func (w Workers) Draw(worker int) uint64 {
	drawn := w.Generators[worker].Next()
	if w.State == Differing {
		return Scramble(drawn)
	}
	return drawn
}

// OfTile picks one tile's workers out of those of all tiles.
func (w Workers) OfTile(tile, perTile int) Workers {
	return Workers{w.State, w.Generators[tile*perTile:][:perTile]}
}

// Golden is SplitMix64's step.
const Golden = 0x9e3779b97f4a7c15

// Scramble is SplitMix64's output function. Every bit of the result depends on every bit of x.
func Scramble(x uint64) uint64 {
	x += Golden
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// WordsPerGenerator is the size of one worker's state.
const WordsPerGenerator = 4

// SeedTile sets the words of one tile's workers as Poplar's setSeed does, with a modifier of 0.
func SeedTile(words []uint32, seed [2]uint32, state RandomState, replica, tile int) {
	const discarded = 15
	if state == Differing {
		seed = [2]uint32{seed[0] + uint32(replica), seed[1] + uint32(replica)}
	}
	for worker := range len(words) / WordsPerGenerator {
		g := Generator{
			A: uint64(seed[1])<<32 | uint64(seed[0]),
			B: 0x55555555<<32 | uint64(uint32(16*tile)^0xAAAAAAA0|uint32(worker)),
		}
		for range discarded {
			g.Next()
		}
		copy(words[worker*WordsPerGenerator:], []uint32{uint32(g.A), uint32(g.A >> 32), uint32(g.B), uint32(g.B >> 32)})
	}
}

// RoundStochastically rounds to a narrow float's precision, away from zero with the probability of the
// fraction that is dropped. The workers draw in turn, each for two elements.
func RoundStochastically(t dtype.Type, words []uint32, workers Workers) {
	const singleFraction = 23
	dropped := uint32(1)<<(singleFraction-t.FractionBits()) - 1 // the bits that float32 has and t lacks
	spacing, smallestNormal := t.Smallest()
	_, largest := t.Range()
	var draw uint64
	for i, word := range words {
		draw >>= 32
		if i%2 == 0 {
			draw = workers.Draw(i / 2 % len(workers.Generators))
		}
		x := float64(math.Float32frombits(word))
		if size := math.Abs(x); size < smallestNormal {
			size = math.Floor(size/spacing+float64(uint32(draw))/(1<<32)) * spacing
			words[i] = math.Float32bits(float32(math.Copysign(size, x)))
		} else if size <= largest {
			words[i] = (word + uint32(draw)&dropped) &^ dropped
		}
	}
}
