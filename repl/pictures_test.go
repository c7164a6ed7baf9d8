package repl_test

import (
	"fmt"
	"strings"
	"testing"

	"frepl/repl"
	"frepl/viz"
	"frepl/viz/text"
)

// The README's picture is real output: two views side by side, as HTML inside an SVG.
func TestPictureInTheReadmeIsCurrent(t *testing.T) {
	const model = `const w = fr.variable("w", {shape: [512, 256]})
const y = fr.matMul(fr.ones([64, 512]), w)
const table = fr.variable("table", {shape: [400, 400]})
fr.mapping.setDefault(fr.mapping.custom(i => 700 + i % 2), [table])
`
	const page = `<svg xmlns="http://www.w3.org/2000/svg" width="1240" height="350"><rect width="100%%" height="100%%" rx="8" fill="#16181d"/>
<foreignObject x="16" y="4" width="1220" height="346"><div xmlns="http://www.w3.org/1999/xhtml" style="display:flex;gap:24px;color:#d8dbe2;font-size:12px">
%s</div></foreignObject></svg>
`
	checkFile(t, "../docs/pictures/views.svg", func(string) string {
		session, err := repl.New(repl.Options{Screen: func() viz.Screen {
			return viz.Screen{Width: 80, Height: 24,
				Color: true}
		}})
		if err != nil {
			t.Fatal(err)
		}
		enter := func(input string) text.Page {
			var shown text.Recorder
			if err := session.Execute(t.Context(), input, repl.Output{Stdout: &shown, Stderr: &shown}); err != nil {
				t.Fatal(err)
			}
			return append(text.Normal.Page("[5] "+input), shown.Page...)
		}
		for cell := range strings.Lines(model) {
			enter(cell)
		}
		return fmt.Sprintf(page, enter(":tiles w").HTML()+enter(":mem").HTML())
	})
}
