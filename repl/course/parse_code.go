package course

import (
	"slices"
	"strconv"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/syntax"
)

func (p *pageReader) readFenced(e element) error {
	lines := strings.Split(e.text, "\n")
	fence := strings.TrimSpace(lines[0])[:3]
	body := lines[1:max(len(lines)-1, 1)]
	// A block that lacks its closing fence takes in the next block's opening one, or runs to the end of the file.
	opensAnother := func(line string) bool { return strings.HasPrefix(line, fence) && strings.Trim(line, "`~ ") != "" }
	closing := strings.TrimSpace(lines[len(lines)-1])
	isNested := strings.HasPrefix(strings.TrimSpace(lines[0]), fence+fence[:1])
	if len(lines) < 2 || !strings.HasPrefix(closing, fence) ||
		!isNested && slices.ContainsFunc(lines[1:], opensAnother) {
		return p.lesson.ErrorAt(e.First, "this block is not closed").WithFix("end it with a line of %s", fence)
	}

	code := strings.Join(body, "\n")
	switch {
	case slices.Contains(e.info, "judge"):
		return p.readJudge(e, code)
	case slices.Equal(e.info, []string{"transcript"}):
		return p.readTranscript(body, e.First+1)
	case len(e.info) == 1 && (e.info[0] == "js" || e.info[0] == "javascript") && strings.TrimSpace(code) != "":
		*p.into = append(*p.into, Block{Input: strings.TrimSpace(code), Line: e.First + 1})
	case len(e.info) > 1 && fault.Nearest(e.info[1], []string{"judge"}) != "":
		return p.lesson.ErrorAt(e.First, "there is no kind of block %q", e.info[1]).WithFix("did you mean judge?")
	case len(e.info) > 0 && e.info[0] != "text" && slices.ContainsFunc(body, isInput):
		return p.lesson.ErrorAt(e.First, "this block has inputs, but would not be run").
			WithFix("fence it as transcript, or as text if it is only to be shown")
	default:
		*p.into = append(*p.into, Block{Prose: e.text, Line: e.First})
	}
	return nil
}

func isInput(line string) bool { return strings.HasPrefix(line, ">>>") }

// readTranscript takes the flags and the inputs. The recorded output is for browsers.
func (p *pageReader) readTranscript(lines []string, firstLine int) error {
	var inputs []Block
	for i, line := range lines {
		number, last := firstLine+i, len(inputs)-1
		flags, isFlags := strings.CutPrefix(line, "flags:")
		switch {
		case isInput(line):
			input := strings.TrimPrefix(line[len(">>>"):], " ")
			if strings.TrimSpace(input) == "" {
				return p.lesson.ErrorAt(number, "this input is empty")
			}
			inputs = append(inputs, Block{Input: input, Line: number, Output: Lines{number + 1, number}})
		case last >= 0 && inputs[last].Output.First == number && (line == "..." || strings.HasPrefix(line, "... ")):
			inputs[last].Input += "\n" + line[min(len("... "), len(line)):]
			inputs[last].Output = Lines{number + 1, number}
		case last >= 0:
			isError := strings.HasPrefix(line, "! ") && !strings.HasPrefix(line, "! warning:")
			inputs[last].Output.Last, inputs[last].Fails = number, inputs[last].Fails || isError
		case isFlags && (p.into != &p.Blocks || Inputs(p.Blocks) != nil || p.FlagsLine > 0):
			return p.lesson.ErrorAt(number,
				"flags start a new session, so they must come before the page's first input")
		case isFlags:
			p.Flags, p.FlagsLine = strings.Fields(flags), number
		case strings.TrimSpace(line) != "":
			return p.lesson.ErrorAt(number, "this line is not an input").WithFix("start it with >>>")
		}
	}
	*p.into = append(*p.into, inputs...)
	return nil
}

// refusedCommands would make a page's cells depend on more than its text, or take the prompt away from the lesson.
var refusedCommands = []string{":load", ":undo", ":redo", ":rerun", ":reset", ":quit", ":t", ":tutorial"}

// cellsAfter is the cells that some inputs leave, starting from others.
func (l *Lesson) cellsAfter(start []string, blocks []Block) (cells []string, err error) {
	cells = slices.Clone(start)
	for _, block := range blocks {
		name, rest := syntax.CutWord(block.Input)
		switch {
		case block.Input == "" || block.Fails:
		case slices.Contains(refusedCommands, name):
			return nil, l.ErrorAt(block.Line, "a lesson cannot use %s", name).
				WithFix("change cells with :edit and :drop")
		case name == ":edit":
			word, code := syntax.CutWord(rest)
			index, err := l.cellIndex(block, word, cells)
			if err != nil {
				return nil, err
			} else if code == "" {
				return nil, l.ErrorAt(block.Line, "in a lesson, :edit needs the new code")
			}
			cells[index] = code
		case name == ":drop":
			for _, word := range strings.Fields(rest) {
				index, err := l.cellIndex(block, word, cells)
				if err != nil {
					return nil, err
				}
				cells[index] = ""
			}
			cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
		case name == ":time" && rest != "":
			cells = append(cells, rest)
		case !strings.HasPrefix(name, ":") && !syntax.Blank(block.Input):
			cells = append(cells, block.Input)
		}
	}
	return cells, nil
}

func (l *Lesson) cellIndex(block Block, word string, cells []string) (int, error) {
	number, err := strconv.Atoi(word)
	if err != nil || number < 1 || number > len(cells) {
		return 0, l.ErrorAt(block.Line, "there is no cell %s: the page has %d", word, len(cells))
	}
	return number - 1, nil
}
