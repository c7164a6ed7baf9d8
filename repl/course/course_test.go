package course

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func storeHolding(t *testing.T, content string) (store *Store, now func() string) {
	dir := t.TempDir()
	path := filepath.Join(dir, "tutorial.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return NewStore(dir), func() string {
		text, _ := os.ReadFile(path)
		return string(text)
	}
}

func TestTheFrozenSampleOpensWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/tutorial-1.json")
	if err != nil {
		t.Fatal(err)
	}
	store, now := storeHolding(t, string(sample))
	if err := store.Update(func(*Progress) {}); err != nil || now() != string(sample) {
		t.Errorf("writing it back gave %v, and:\n%s", err, now())
	}
	if at := store.Resume(store.Suggested()); at.Page().Title != "You can choose first" {
		t.Errorf("it goes on at %s", at)
	}
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"format": 2, "pages": []}`:    "newer frepl",
		`{"format": 1, "pag`:            "damaged",
		`{"format": 1, "solved": null}`: "damaged",
		`{}`:                            "damaged",
		``:                              "damaged",
	} {
		store, now := storeHolding(t, content)
		solve := func(p *Progress) { p.Solved["centre"] = true }
		if err := store.Update(solve); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
		if err := store.Update(solve); err != nil || !store.Solved["centre"] || now() != content {
			t.Errorf("%s: the second update gave %v, and left %s", content, err, now())
		}
	}
}
