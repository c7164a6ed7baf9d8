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
	return NewStore(dir, BuiltIn()), func() string {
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

	answers, err := os.ReadFile("testdata/answers-1.json")
	if err != nil {
		t.Fatal(err)
	}
	if read, err := ParseSubmission(string(answers)); err != nil || len(read.Answers["centre"]) != 2 {
		t.Errorf("the frozen answers read as %+v, %v", read, err)
	}
	if written := store.Submission().String(); written != string(answers) {
		t.Errorf("the answers are now written as:\n%s", written)
	}
}

func TestCoursesDoNotShareProgress(t *testing.T) {
	state := t.TempDir()
	courses := []*Course{
		BuiltIn(), {Path: "a/l.md", Title: "One"}, {Path: "b/l.md", Title: "One"}, {Path: "a/l.md", Title: "Two"},
	}
	for _, course := range courses {
		store := NewStore(state, course)
		if err := store.Load(); err != nil || store.Solved["centre"] {
			t.Errorf("%+v starts with %v, %v", course.Path, store.Solved, err)
		}
		if err := store.Update(func(p *Progress) { p.Solved["centre"] = true }); err != nil {
			t.Fatal(err)
		}
	}
	if again := NewStore(state, &Course{Path: "./a/l.md", Title: "One"}); again.Load() != nil ||
		!again.Solved["centre"] {
		t.Error("a course does not find its own progress")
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
