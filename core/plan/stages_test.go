package plan

import (
	"slices"
	"testing"
)

func TestManyPartialsAreAddedInStagesOfLikeSize(t *testing.T) {
	for depth, want := range map[int][]int{
		1: {1}, 15: {15}, 16: {4, 4}, 17: {17}, 24: {6, 4}, 121: {11, 11}, 125: {5, 5, 5}, 720: {10, 9, 8},
	} {
		if got := fanInsOf(depth); !slices.Equal(got.list(), want) {
			t.Errorf("%d partials are added %v at a time, want %v", depth, got.list(), want)
		}
	}
}
