package repl

import (
	"os"
	"path/filepath"
	"strings"
)

func fileCommands() []command {
	return []command{
		{
			name: ":save", params: "FILE", doc: "write the notebook as .js, .ts, .md or .ipynb",
			promptOnly: true, run: saveCells,
		},
		{
			name: ":save!", params: "FILE", doc: "the same, over a file that :save would leave alone",
			promptOnly: true, run: forced(saveCells),
		},
		{
			name: ":load", params: "FILE", doc: "add the cells of a script, a notebook or an ONNX model: all or none",
			promptOnly: true, addsCells: true, run: loadCells,
		},
		{
			name: ":export", params: "FILE", doc: "write an .html page of the cells and their pictures",
			promptOnly: true, run: exportPage,
		},
		{
			name: ":export!", params: "FILE", doc: "the same, over a page that frepl did not write",
			promptOnly: true, run: forced(exportPage),
		},
		{
			name: ":report", params: "FILE", doc: "write an .html page of the memory and cycles, to click through",
			promptOnly: true, run: writeReport,
		},
		{
			name: ":report!", params: "FILE", doc: "the same, over a page that is not a report",
			promptOnly: true, run: forced(writeReport),
		},
	}
}

func forced(run func(*call) (string, error)) func(*call) (string, error) {
	return func(c *call) (string, error) {
		c.forced = true
		return run(c)
	}
}

// path is the argument as a file's name. It may hold spaces, be in quotes, or start with "~/".
func (c *call) path() string {
	path := c.arg
	if len(path) > 2 && strings.ContainsAny(path[:1], `"'`) && path[0] == path[len(path)-1] {
		path = path[1 : len(path)-1]
	}
	return expandHome(path)
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return home + path[1:]
	}
	return path
}
