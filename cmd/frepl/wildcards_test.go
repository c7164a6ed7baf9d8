package main

import (
	"os"
	"slices"
	"testing"
)

func TestWildcardsAreExpanded(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a1.json", "a[1].json", "b.md"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := expandWildcards([]string{"*.json", "a[1].json", "*.txt", "["})
	if want := []string{"a1.json", "a[1].json", "a[1].json", "*.txt", "["}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
