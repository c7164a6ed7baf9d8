package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/repl/course"
	"frepl/repl/journal"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz"
	"frepl/viz/text"
)

// openPage gives the prompt to a page, and runs it. Each page starts from its lesson's own cells, so no experiment can
// spoil a later one. A puzzle comes back as the learner left it, unless afresh.
func (c *call) openPage(at course.Place, afresh bool) (text.Page, error) {
	s, page := c.session, at.Page()
	w, err := s.pageWorkspace(c.ctx, at, page.Earlier)
	if err != nil {
		return nil, err
	}
	if s.tutor.visit == nil {
		s.tutor.own = ownWork{s.live, s.changes, s.marks}
	}
	open := &visit{at: at}
	old := s.tutor.visit
	if old != nil && old.at == at {
		open.standard = old.standard
	}
	s.live, s.changes, s.marks, s.tutor.visit = w, journal.Changes{}, nil, open
	s.remember(c.out, func(p *course.Progress) {
		p.Latest, p.Pages[at.Lesson.Name] = at.Lesson.Name, page.Key()
		if afresh && page.Puzzle != nil {
			delete(p.Answers, page.Puzzle.Name)
		}
	})

	restore := c.leaveRoomForFooter()
	parts := s.perform(c.ctx, page.Blocks, func() string { return fmt.Sprintf("[%d] ", s.NextCell()) })
	restore()
	if c.ctx.Err() != nil {
		return nil, fault.New("interrupted").WithFix(":t again runs the page from its start")
	}
	if before, _ := at.Previous(); page.GoesOn && (old == nil || old.at != before) {
		note := course.Prose(c.screen(), "This page goes on from the one before. `:cells` lists the code so far.")
		parts[0] = append(afterGap(note), parts[0]...)
	}
	parts[0] = append(course.Heading(c.screen(), at, w.engine.Target()), parts[0]...)
	if page.Puzzle != nil {
		standard, err := c.standard()
		if err != nil {
			return nil, err
		}
		parts = append(parts,
			afterGap(text.Stack(course.Prose(c.screen(), standard.String()), c.restoreAnswer(page.Puzzle))))
	}
	open.unread, open.ready = parts, true
	return c.screenful(), nil
}

// lessonSettings is a page's machine, with the user's limits on the host.
func (s *Session) lessonSettings(flags []string) (settings, error) {
	chosen, err := defaultSettings().with(flags)
	own := s.live.settings
	chosen.Threads, chosen.MaxMemory, chosen.timeout = own.Threads, own.MaxMemory, own.timeout
	return chosen, err
}

// pageWorkspace has run cells on a page's machine.
func (s *Session) pageWorkspace(ctx context.Context, at course.Place, cells []string) (*workspace, error) {
	chosen, err := s.lessonSettings(at.Page().Flags)
	if err == nil {
		_, err = core.New(chosen.Config)
	}
	if err != nil {
		return nil, at.Lesson.ErrorAt(at.Page().FlagsLine, "%s", Headline(err))
	}
	w, err := s.replay(ctx, chosen, CellsOf(cells))
	if err != nil && ctx.Err() == nil {
		return nil, at.Lesson.ErrorAt(at.Page().Line, "the cells that this page needs fail: %s", Headline(err)).
			WithFix("frepl tutorial check names the line")
	}
	return w, err
}

// perform runs the inputs among blocks, and returns the text of each block. Errors and warnings are part of the text.
func (s *Session) perform(ctx context.Context, blocks []course.Block, label func() string) (parts []text.Page) {
	screen := s.options.Screen()
	for i, block := range blocks {
		var shown text.Recorder
		if block.Input == "" {
			shown.WritePage(course.Prose(screen, block.Prose))
		} else if ctx.Err() == nil {
			shown.WritePage(syntax.Entered(label(), block.Input))
			// Errors are wrapped, so that a page's rows can be counted.
			out := Output{Stdout: &shown, Stderr: &shown, Width: func() int { return screen.Width }}
			if err := s.Execute(ctx, block.Input, out); err != nil {
				out.Report(err)
			}
		}
		if i == 0 || block.Input == "" || blocks[i-1].Input == "" {
			shown.Page = afterGap(shown.Page)
		}
		parts = append(parts, shown.Page)
	}
	return parts
}

// afterGap puts an empty row before a page.
func afterGap(page text.Page) text.Page { return append(text.Page{{}}, page...) }

// withoutGap undoes afterGap.
func withoutGap(page text.Page) text.Page {
	if len(page) > 0 && len(page[0].Line) == 0 {
		return page[1:]
	}
	return page
}

// restoreAnswer replaces a puzzle's starting cells with those that the learner left, and says so.
func (c *call) restoreAnswer(puzzle *course.Puzzle) text.Page {
	s := c.session
	cells := CellsOf(s.store().Answers[puzzle.Name])
	if cells == nil || slices.EqualFunc(cells, s.live.cells, func(a, b notebook.Cell) bool {
		return a.Text == b.Text
	}) {
		return nil
	}
	w, err := s.replay(c.ctx, s.live.settings, cells)
	if err != nil {
		c.out.warn("your earlier answer did not run, so these are the starting cells (%s)",
			asCellError(err).Fault.Headline())
		return nil
	}
	s.live = w
	return course.Prose(c.screen(),
		"The cells are as you left them, not as above. `:cells` lists them, and `:t again` starts afresh.")
}

// footerRows is a blank line, the footer and the prompt.
const footerRows = 3

// leaveRoomForFooter has pictures drawn for a shorter screen, until restore is called.
func (c *call) leaveRoomForFooter() (restore func()) {
	options := &c.session.options
	whole := options.Screen
	if c.out.Shorten {
		shorter := whole()
		shorter.Height = max(shorter.Height-footerRows-1, 1) // and for the input above the picture
		options.Screen = func() viz.Screen { return shorter }
	}
	return func() { options.Screen = whole }
}

// screenful takes as much of the open page as the screen holds, and says how to go on.
func (c *call) screenful() text.Page {
	open, room := c.session.tutor.visit, c.screen().Height-footerRows
	page := slices.Clone(withoutGap(open.unread[0]))
	open.unread = open.unread[1:]
	for len(open.unread) > 0 && (!c.out.Shorten || len(page)+len(open.unread[0]) <= room) {
		page = append(page, open.unread[0]...)
		open.unread = open.unread[1:]
	}
	return text.Stack(page, c.footer())
}

// footer offers what can be done next. Only a terminal's prompt has an Enter key.
func (c *call) footer() text.Page {
	open := c.session.tutor.visit
	onward, check := ":t next", ":t check"
	if c.out.hasEnterKey() {
		onward, check = "Enter: next page", "Enter: check"
		if open.at.Index == len(open.at.Lesson.Pages)-1 {
			onward = "Enter: next lesson"
		}
		if _, more := open.at.Next(); !more {
			onward = "Enter: finish"
		}
	}
	offers := []string{onward, ":t back", ":t stop", "or try any code"}
	if len(open.unread) > 0 {
		offers = []string{"Enter: the rest of this page"}
	} else if open.at.Page().Puzzle != nil && !open.passed {
		offers = puzzleOffers(open.at.Page().Puzzle, check)
	}
	footer := text.Dim.Page(strings.Join(offers, " · ")).Wrapped(c.screen().Width)
	c.session.tutor.footerShown = len(footer)
	return footer
}

func puzzleOffers(puzzle *course.Puzzle, check string) []string {
	offers := []string{":edit N changes a cell"}
	if !puzzle.Withheld {
		offers = append(offers, check)
	}
	if puzzle.Hints != nil {
		offers = append(offers, ":t hint")
	}
	if puzzle.Answer != nil {
		return append(offers, ":t solution", ":t next")
	}
	return append(offers, ":t submit FILE", ":t next")
}
