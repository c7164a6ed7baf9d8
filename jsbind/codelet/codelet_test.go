package codelet_test

import (
	"strings"
	"testing"
	"time"

	"frepl/jsbind"
)

func TestScripts(t *testing.T) {
	for _, name := range []string{"subset", "checks", "counts"} {
		t.Run(name, func(t *testing.T) { newSession(t).run(`require("./testdata/` + name + `.js")`) })
	}
}

func TestPrintingKeepsTheOrderOfTheVertices(t *testing.T) {
	s := newSession(t)
	// The first tiles take longest, tile 2 needs the interpreter, tile 3 a second version, and tile 5 fails.
	err := s.try(`run({fields: {}, compute(_, params, {tile}) {
		console.log("tile %d:", tile, tile > 3, ` + "`${(tile / 3).toFixed(2)}!`" + `)
		let n = tile
		for (let i = 0; i < 2e5 * (tile < 2); i++);
		if (tile === 2) console.log([tile])
		if (tile === 3) n -= 10
		if (tile === 5) throw new Error("five")
		if (tile === 6) for (;;);
		console.error(n)
	}}, Array(8).fill({fields: {}}))`)
	want := "tile 0: false 0.00!|0|tile 1: false 0.33!|1|tile 2: false 0.67!|[ 2 ]|2|tile 3: false 1.00!|-7|" +
		"tile 4: true 1.33!|4|tile 5: true 1.67!|"
	if got := strings.ReplaceAll(s.out.String(), "\n", "|"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err == nil || !strings.Contains(err.Error(), "five") {
		t.Errorf("the error is %v", err)
	}
}

func TestEndlessCodeletsStop(t *testing.T) {
	for _, body := range []string{
		"for (;;);", "let n = 0; while (true) n++", "try { for (;;); } finally { for (;;); }",
		"Float32Array.from([1, 2]).sort(() => { for (;;); return 0 })", "for (;;) console.log(1)",
	} {
		s := newSession(t)
		timer := time.AfterFunc(20*time.Millisecond, func() { s.js.Interrupt("stopped") })
		err := s.try("run({fields: {}, compute() { " + body + " }}, Array(4).fill({fields: {}}))")
		timer.Stop()
		if failure, ok := err.(*jsbind.Error); !ok || !failure.Interrupted { //nolint:errorlint // Run gives it bare
			t.Errorf("%s ended with %v", body, err)
		}
	}
}
