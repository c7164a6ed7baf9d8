package profile

import (
	"strings"
	"testing"
)

func TestWordsPickPlaces(t *testing.T) {
	place := Place{Scope: "net/layer12", Op: "matMul", Stage: "grad/left", Source: "models/train.js:31", Backward: true}
	for words, want := range map[string][2]bool{ // as parts of names, and as whole ones
		"": {true, true}, "layer12 matmul backward": {true, true}, "net/layer12": {true, true}, "train.js:31": {true, true}, "train.js": {true, true},
		"layer": {true, false}, "mul": {true, false},
		"layer1": {}, "2": {}, "train.js:3": {}, "rain.js:31": {}, "forward": {}, "layer12 gather": {},
	} {
		if got := [2]bool{place.Matches(strings.Fields(words)), place.IsNamed(strings.Fields(words))}; got != want {
			t.Errorf("%q: got %v, want %v", words, got, want)
		}
	}
	onWindows := Place{Source: `C:\models\train.js:31`}
	if !onWindows.Matches([]string{"train.js", "models/train.js:31", `models\train.js`}) {
		t.Error("a path with backslashes is not picked")
	}
}
