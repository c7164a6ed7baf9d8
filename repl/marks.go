package repl

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/viz/text"
)

func markCommands() []command {
	return []command{
		{
			name: ":mark", params: "NAME", doc: "remember the memory and cycles as they are now", once: true,
			run: setMark,
		},
		{
			name: ":diff", params: "NAME", doc: "what has changed since a mark, or a saved .json profile", whole: true,
			view: diffMark,
		},
	}
}

// setMark keeps the figures in the session and not the workspace, so that they outlive :edit, :undo and :reset.
func setMark(c *call) (string, error) {
	verb := "Marked"
	if c.session.marks[c.arg] != nil {
		verb = "Moved the mark"
	}
	if c.session.marks == nil {
		c.session.marks = map[string]json.RawMessage{}
	}
	saved, err := json.Marshal(c.engine.Profile())
	if err != nil {
		return "", err
	}
	c.session.marks[c.arg] = saved
	c.session.saveJournal(c.out)
	return fmt.Sprintf("%s %s; :diff %[2]s compares with it.\n", verb, c.arg), nil
}

func diffMark(c *call) (text.Page, error) {
	earlier, err := c.earlierProfile()
	if err != nil {
		return nil, err
	}
	return c.screen().Compare(c.arg, "now", earlier, c.engine.Profile()), nil
}

func (c *call) earlierProfile() (*profile.Profile, error) {
	if marked := c.session.marks[c.arg]; marked != nil {
		return profile.Parse("the mark "+c.arg, string(marked))
	}
	if IsProfile(c.path()) {
		return ReadProfile(c.path())
	}
	unknown := fault.New("there is no mark %q", c.arg)
	names := slices.Sorted(maps.Keys(c.session.marks))
	if len(names) == 0 {
		return nil, unknown.WithFix("set one with :mark NAME, before the change")
	}
	return nil, unknown.WithNote("the marks are: %s", strings.Join(names, ", "))
}

// IsProfile reports whether a file's name is that of a saved profile, and not a script's.
func IsProfile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// ReadProfile reads what --profile saved.
func ReadProfile(path string) (*profile.Profile, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	return profile.Parse(path, text)
}
