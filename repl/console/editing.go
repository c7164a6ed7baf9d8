package console

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/chzyer/readline"

	"frepl/repl/syntax"
	"frepl/viz/text"
)

// Paint draws the line being edited, with each folded character as a sign one column wide.
func (p *prompt) Paint(line []rune, _ int) []rune {
	// Readline appends a real line end when the line is entered.
	code, entered := strings.CutSuffix(string(line), "\n")
	code = strings.NewReplacer(foldedNewline, "\n", foldedTab, " ").Replace(code)
	code = strings.TrimSuffix(syntax.PaintInput(p.earlier, code).Render(p.color), "\n")
	code = strings.ReplaceAll(code, "\n", text.Dim.Paint("↵", p.color))
	if entered {
		code += "\n"
	}
	return []rune(code)
}

// redrawUnfolded replaces a folded line that was just entered with the lines that it stands for.
func (p *prompt) redrawUnfolded(label, line string) {
	width, height := size(p.screen)
	code := strings.TrimRight(p.folder.unfold(line), "\n")
	rows := len(readline.SplitByLine(ansi.StringWidth(label), width, []rune(line)))
	if code == line || rows >= height || strings.Count(code, "\n") > 2*height || !canDraw(p.screen) {
		return
	}
	fmt.Fprintf(p.screen, "\x1b[%dA\r\x1b[J%s", rows, syntax.Entered(label, p.earlier, code).Render(p.color))
}

// Do completes as far as the candidates agree, and otherwise lists them above the line.
// Readline's own menu breaks when it is taller or wider than the screen.
func (p *prompt) Do(line []rune, cursor int) (endings [][]rune, typed int) {
	before := p.folder.unfold(string(line[:cursor]))
	if strings.TrimSpace(before[strings.LastIndex(before, "\n")+1:]) == "" {
		return [][]rune{[]rune("  ")}, 0
	}
	prefix, candidates := p.session.Complete(p.earlier + before)
	if len(candidates) == 0 {
		return nil, 0
	}
	if agreed := commonPrefix(candidates); len(agreed) > len(prefix) || len(candidates) == 1 {
		return [][]rune{[]rune(agreed[len(prefix):])}, 0
	}
	width, height := size(p.screen)
	fmt.Fprint(p.lines.Stdout(), listWords(candidates, width, height-2))
	return nil, 0
}

// commonPrefix takes sorted words.
func commonPrefix(words []string) string {
	first, last := []rune(words[0]), []rune(words[len(words)-1])
	n := 0
	for n < min(len(first), len(last)) && first[n] == last[n] {
		n++
	}
	return string(first[:n])
}

// listWords lays words out in columns if they fit the screen that way, and otherwise runs them on.
func listWords(words []string, width, height int) string {
	widest := 0
	for _, word := range words {
		widest = max(widest, ansi.StringWidth(word)+2)
	}
	columns := max(1, width/widest)
	rows := make([]string, (len(words)+columns-1)/columns)
	for i, word := range words {
		rows[i%len(rows)] += word + strings.Repeat(" ", widest-ansi.StringWidth(word))
	}
	if len(rows) > height {
		rows = nil
		for _, row := range text.Normal.Wrap(strings.Join(words, "  "), width-1) {
			rows = append(rows, row.String())
		}
	}
	if len(rows) > height {
		rows = append(rows[:max(height-1, 0)], fmt.Sprintf("… %d in all; type more to narrow them", len(words)))
	}
	return strings.Join(rows, "\n") + "\n"
}

// emptyLine is what Enter alone stands for. In a lesson it also rubs out the offer that it takes up, so that the text reads on.
func (p *prompt) emptyLine() string {
	input, spentRows := p.session.ForEnter()
	if spentRows > 0 && canDraw(p.screen) && isTerminal(os.Stdout) {
		fmt.Fprintf(p.screen, "\x1b[%dA\r\x1b[J", spentRows+1)
	}
	return input
}
