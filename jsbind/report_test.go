package jsbind

import (
	"strings"
	"testing"

	"frepl/internal/fault"
)

func TestAnErrorWrapsBetweenWordsAndKeepsItsCaret(t *testing.T) {
	line := `const 重み = ` + strings.Repeat("first + ", 12) + "guilty(x) + " + strings.Repeat("last + ", 12)
	message := strings.Repeat("unbreakable-words ", 9) + "end"
	failure := &Error{Line: line, Fault: fault.New("%s", message).WithFix("%s", message)}
	failure.Fault.At = fault.Source{File: "a.js", Line: 1, Column: strings.Index(line, "guilty") + 1}

	page, hasCaret := failure.Page(50), false
	for i, row := range page {
		if row.Line.Width() > 50 {
			t.Errorf("row %d is too wide:\n%s", i, page)
		}
		if column := strings.Index(row.Line.String(), "^~~~~~~~~"); column >= 0 {
			if !strings.HasPrefix(page[i-1].Line.String()[column:], "guilty(x)") {
				t.Errorf("the caret is under other code:\n%s", page)
			}
			hasCaret = true
		}
	}
	if !hasCaret || strings.Count(page.String(), "unbreakable-words") != 18 {
		t.Errorf("a word is broken, or there is no caret:\n%s", page)
	}
}
