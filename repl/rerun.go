package repl

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/notebook"
	"frepl/repl/stale"
	"frepl/viz/text"
)

// usesOfNames is brought up to date only when it is asked for, so scripts and replays do not pay for it.
func (w *workspace) usesOfNames() *stale.Tracker {
	if w.uses == nil {
		w.uses = new(stale.Tracker)
	}
	for _, cell := range w.cells[w.uses.Len():] {
		w.uses.Add(cell.Text, jsbind.NamesIn(cell.Text, cell.IsTypeScript()))
	}
	return w.uses
}

// offerRerun follows a cell that was typed, and says which cells it made stale. A lesson's own cells say nothing.
func (s *Session) offerRerun(out Output) {
	if s.options.Batch || s.Paused() || s.tutor.visit != nil {
		return
	}
	uses := s.live.usesOfNames()
	numbers := uses.JustStale()
	if numbers == nil {
		return
	}
	cause, _ := uses.Cause(numbers[0])
	notice := fmt.Sprintf("Cell %d is stale: it came from the old %s. :rerun runs it again.", numbers[0], cause.Name)
	if len(numbers) > 1 {
		notice = fmt.Sprintf("Cells %s are stale: they came from the old %s. :rerun runs them again.",
			listed(numbers), cause.Name)
	}
	text.Dim.Page(notice).Wrapped(out.width()).Print(out.Stderr, out.ColorErrors)
}

func listed(numbers []int) string {
	const most = 8
	var words []string
	for _, number := range numbers[:min(len(numbers), most)] {
		words = append(words, strconv.Itoa(number))
	}
	if len(numbers) > most {
		words = append(words, fmt.Sprintf("%d more", len(numbers)-most))
	}
	return english.WordSeries(words, "and")
}

// rerunStale adds the cells again, as typing them would. Moving the new declaration up instead could change its value.
func rerunStale(c *call) (string, error) {
	numbers := c.usesOfNames().Stale()
	if numbers == nil {
		return "", fault.New("no cell is stale")
	}
	err := c.allCellsOrNone(":rerun", "none of the stale cells was run again", func() error {
		for _, number := range numbers {
			old := c.cells[number-1]
			again := notebook.Cell{Text: old.Text, Dir: old.Dir, Script: old.Script, TypeScript: old.IsTypeScript()}
			if err := c.session.runCell(c.ctx, again, c.out); err != nil {
				return err
			}
		}
		return nil
	})
	return fmt.Sprintf("Ran %s %s again.\n", english.PluralWord(len(numbers), "cell", ""), listed(numbers)), err
}
