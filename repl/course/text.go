package course

import (
	"fmt"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/markdown"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Prose is Markdown, wrapped to the screen.
func Prose(screen viz.Screen, source string) text.Page {
	return markdown.Page(source, screen.Width, screen.Color)
}

// Heading opens a page, and says what machine it runs on.
func Heading(screen viz.Screen, at Place, target profile.Target) text.Page {
	width := min(screen.Width, markdown.Widest)
	page := fmt.Sprintf("page %d of %d", at.Index+1, len(at.Lesson.Pages))
	where := text.Dim.Linef("── Lesson %d: %s · %s ", at.Lesson.Number, at.Lesson.Title, page)
	if where.Width() > width {
		where = text.Dim.Linef("── Lesson %d · %s ", at.Lesson.Number, page)
	}
	machine := text.Dim.Linef(" %s tiles", units.Exact(target.TilesPerIPU))
	if target.IPUs > 1 {
		machine = text.Join(text.Dim.Linef(" %d IPUs of", target.IPUs), machine)
	}
	if where.Width()+machine.Width() >= width {
		machine = nil
	}
	rule := text.Join(where, text.Dim.Repeat("─", width-where.Width()-machine.Width()), machine)
	return append(text.Lines(rule.Cut(width)), Prose(screen, "# "+at.Page().Title)...)
}

// Contents lists the lessons with the learner's progress. start is the command that opens one.
func (p *Progress) Contents(screen viz.Screen, start string) text.Page {
	nameWidth, titleWidth := 0, 0
	for _, lesson := range p.course.Lessons {
		nameWidth = max(nameWidth, text.Normal.Line(lesson.Name).Width())
		titleWidth = max(titleWidth, text.Normal.Line(lesson.Title).Width())
	}
	list := screen.Builder()
	for _, lesson := range p.course.Lessons {
		mark, state := text.Spaces(1), ""
		if p.Done(lesson) {
			mark = text.Good.Line("✓")
		} else if p.Pages[lesson.Name] != "" {
			mark = text.Normal.Line("·")
			state = fmt.Sprintf("page %d of %d", p.Resume(lesson).Index+1, len(lesson.Pages))
		}
		name := text.Strong.Line(lesson.Name).PadRight(nameWidth + 2)
		title := text.Normal.Line(lesson.Title).PadRight(titleWidth + 2)
		list.Add(text.Join(mark, text.Normal.Linef(" %2d  ", lesson.Number), name, title,
			text.Dim.Line(state)).Trimmed())
	}
	advice := fmt.Sprintf("You have solved every puzzle. `%s N` opens a lesson again.", start)
	if lesson := p.Suggested(); lesson != nil && p.Latest == "" {
		advice = fmt.Sprintf("Start with `%s %d`. A lesson's name does as well as its number.", start, lesson.Number)
	} else if lesson != nil {
		advice = fmt.Sprintf("Go on with `%s %d`.", start, lesson.Number)
	}
	opening := Prose(screen, "# "+p.course.Title+"\n\n"+p.course.Introduction)
	return text.Stack(opening, list.Page(), Prose(screen, advice))
}
