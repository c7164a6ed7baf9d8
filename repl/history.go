package repl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

func historyCommands() []command {
	return []command{
		{name: ":cells", doc: "the cells so far, by number", view: listCells},
		{name: ":undo", doc: "take back the last cell", promptOnly: true, run: undo},
		{name: ":edit", params: "N [CODE]", doc: "change a cell, here or in $EDITOR, and rerun from it", promptOnly: true, run: editCell},
		{name: ":drop", params: "N…", doc: "remove cells, and rerun the later ones", promptOnly: true, run: dropCells},
		{name: ":time", params: "[CODE]", doc: "how long the last cell took, or run CODE and time it", promptOnly: true, addsCells: true, run: timeCell},
		{name: ":whatif", params: "FLAGS", doc: "the same cells under other flags; a list, 1,2,4, sweeps", whole: true, view: whatIf},
		{name: ":reset", doc: "start again with no cells", promptOnly: true, run: reset},
	}
}

func listCells(c *call) (text.Page, error) {
	if len(c.cells) == 0 {
		return message("There are no cells yet."), nil
	}
	width := len(fmt.Sprintf("[%d] ", len(c.cells)))
	var list text.Page
	for i, cell := range c.cells {
		code := strings.TrimSpace(cell.Text)
		if cell.Interrupted {
			code += "  // interrupted"
		}
		list = append(list, syntax.Paint("", code).Hanging(text.Dim.Linef("[%d]", i+1).PadRight(width))...)
	}
	return list, nil
}

func undo(c *call) (string, error) {
	s, last := c.session, len(c.cells)
	if c.paused != nil {
		return c.abandonPass()
	}
	if old := s.beforeReset; old != nil {
		w, err := s.replay(c.ctx, old.settings, old.cells)
		if err != nil {
			return "", err
		}
		s.beforeReset = nil
		s.adopt(w, c.out)
		return fmt.Sprintf("Undid :reset, by replaying %s.\n", cellCount(len(w.cells))), nil
	}
	if last == 0 {
		return "", fault.New("there is no cell to undo")
	}
	if err := c.removeLast(); err != nil {
		return "", err
	}
	return fmt.Sprintf("Undid cell %d.\n", last), nil
}

func (c *call) removeLast() error {
	last := len(c.cells)
	if c.beforeLast == nil {
		return c.rewrite(c.cells[:last-1], last-1)
	}
	c.rollBack(c.beforeLast)
	c.cells, c.latest = c.cells[:last-1], cost{}
	c.session.adopt(c.workspace, c.out)
	return nil
}

func (c *call) cellNumber(word string) (int, error) {
	number, err := strconv.Atoi(strings.Trim(word, "[]"))
	if err != nil || number < 1 || number > len(c.cells) {
		return 0, fault.New("there is no cell %s: the session has %s", word, cellCount(len(c.cells))).WithFix(":cells lists them")
	}
	return number, nil
}

func editCell(c *call) (string, error) {
	word, code := cutWord(c.arg)
	number, err := c.cellNumber(word)
	if err != nil {
		return "", err
	}
	old := c.cells[number-1]
	offer := func(code string) bool {
		if c.out.Suggest != nil {
			c.out.Suggest(fmt.Sprintf(":edit %d %s", number, code))
		}
		return c.out.Suggest != nil
	}
	editor, inEditor := c.session.options.Editor, code == ""
	switch {
	case inEditor && editor != nil:
		if code, err = editor(endLine(old.Text)); err != nil {
			return "", err
		}
		code = strings.TrimRight(code, "\r\n")
	case inEditor && offer(old.Text):
		return "", nil
	case inEditor:
		return "", fault.New("there is no editor to open").WithFix("write :edit %d CODE, or set $EDITOR", number)
	}
	if syntax.Blank(code) {
		return "", fault.New("the new cell is empty, so nothing was changed").WithFix(":drop %d removes a cell", number)
	}
	cells := slices.Clone(c.cells)
	cells[number-1] = notebook.Cell{Text: code, Dir: old.Dir, Script: old.Script, TypeScript: old.IsTypeScript()}
	if err := c.rewrite(cells, number-1); err != nil {
		if inEditor {
			offer(code) // so that the typing is not lost
		}
		return "", err
	}
	return fmt.Sprintf("Changed cell %d%s.\n", number, andReran(len(cells)-number)), nil
}

func dropCells(c *call) (string, error) {
	var numbers []int
	for _, word := range strings.Fields(c.arg) {
		number, err := c.cellNumber(word)
		if err != nil {
			return "", err
		}
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	cells, first := slices.Clone(c.cells), numbers[0]-1
	for _, number := range slices.Backward(numbers) {
		cells = slices.Delete(cells, number-1, number)
	}
	var err error
	if numbers[0] == len(c.cells) {
		err = c.removeLast()
	} else {
		err = c.rewrite(cells, first)
	}
	return fmt.Sprintf("Dropped %s %s%s.\n", english.PluralWord(len(numbers), "cell", ""), joinNumbers(numbers), andReran(len(cells)-first)), err
}

func andReran(later int) string {
	if later == 0 {
		return ""
	}
	return ", and reran " + english.Plural(later, "later cell", "")
}

func cellCount(n int) string { return english.Plural(n, "cell", "") }

func joinNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return strings.Join(words, ", ")
}

func timeCell(c *call) (string, error) {
	if c.arg != "" {
		if err := c.session.runCell(c.ctx, notebook.Cell{Text: c.arg}, c.out); err != nil {
			return "", err
		}
	}
	if c.latest == (cost{}) {
		return "", fault.New("no cell has just run").WithFix("write :time CODE")
	}
	cycles := c.latest.after.Cycles - c.latest.before.Cycles
	if cycles < 0 { // the cell called fr.reset
		cycles = c.latest.after.Cycles
	}
	onDevice := time.Duration(float64(cycles) / c.engine.Target().ClockHz * float64(time.Second))
	return fmt.Sprintf("Cell %d: %s cycles, or %s on the IPU; simulated in %s.\n",
		len(c.cells), humanize.Comma(int64(cycles)), threeDigits(onDevice), threeDigits(c.latest.elapsed)), nil
}

func threeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

func reset(c *call) (string, error) {
	s := c.session
	w, err := s.newWorkspace(c.settings)
	if err != nil {
		return "", err
	}
	if len(c.cells) > 0 {
		s.beforeReset = &workspace{settings: c.settings, cells: c.cells}
		s.adopt(w, c.out)
		return "Started again; :undo brings the cells back.\n", nil
	}
	s.live = w
	return "Started again.\n", nil
}
