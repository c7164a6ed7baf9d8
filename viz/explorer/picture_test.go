package explorer_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"frepl/internal/snapshot"
	"frepl/viz"
	"frepl/viz/text"
)

var styled = regexp.MustCompile("(?:\x1b\\[([0-9;]*)m)?([^\x1b]*)")

// pageOf reads a frame as a terminal would.
func pageOf(frame string) (page text.Page) {
	for row := range strings.SplitSeq(frame, "\n") {
		var line text.Line
		for _, run := range styled.FindAllStringSubmatch(row, -1) {
			color := func(code string) text.Color {
				_, rest, _ := strings.Cut(run[1], code)
				index, _ := strconv.Atoi(strings.Split(rest, ";")[0])
				return text.Color(index)
			}
			style := text.Style{Color: color("38;5;"), Background: color("48;5;"),
				Bold: strings.HasPrefix(run[1]+";", "1;")}
			line = append(line, style.Line(run[2])...)
		}
		page = append(page, text.Row{Line: line})
	}
	return page
}

// The README's picture is a real frame: the slowest superstep of slow-layout.js, and who sends to one tile in it.
func TestPictureInTheReadmeIsCurrent(t *testing.T) {
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1140" height="720">
<rect width="100%%" height="100%%" rx="8" fill="#16181d"/><foreignObject x="16" y="12" width="1120" height="704">
<div xmlns="http://www.w3.org/1999/xhtml" style="color:#d8dbe2">%s</div></foreignObject></svg>
`
	u := explore(t, "--no-run", ":load ../../scripts/slow-layout.js", "weights",
		viz.Screen{Width: 140, Height: 46, Color: true})
	u.goToTile(700)
	expect(t, u.press("w 5"), `rearranges weights`, `laid out at slow-layout\.js:11`)
	snapshot.Check(t, "../../docs/pictures/explorer.svg", fmt.Sprintf(svg, pageOf(u.Frame()).HTML()))
}
