// Package report writes a profile as one web page that needs no network.
//
// Go only packs the data. The scripts in the folder page draw it, from the profile's own fields, and put
// users' text into the page only as text nodes.
package report

import (
	"embed"
	"encoding/json"
	"html"
	"io"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

//go:embed page
var assets embed.FS

// Report is what the page shows. Its JSON is typed in page/types.d.ts.
type Report struct {
	Title   string           `json:"title"`
	Version string           `json:"version"`
	Profile *profile.Profile `json:"profile"`
	Tiles   *Tiles           `json:"tiles"`  // nil for a saved profile, which does not list what tiles hold
	Causes  []viz.Cause      `json:"causes"` // of the fullest tile's peak
	// Lanes is from viz.LaneShares. A saved profile has none.
	Lanes [][]map[profile.Kind]float64 `json:"lanes"`
}

// IsPage recognises a page that Write wrote, in this release or an earlier one.
func IsPage(page string) bool {
	return strings.HasPrefix(page, "<!doctype html>") && strings.Contains(page, " · frepl report</title>")
}

// Write writes the page.
func (r Report) Write(w io.Writer) error {
	if doubt := viz.Doubt(r.Profile); doubt != "" {
		r.Causes = append([]viz.Cause{{Sentence: doubt}}, r.Causes...)
	}
	// Marshal escapes "<", so no name can end the element that holds the data.
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(text.Escape(r.Title)),
		"{{style}}", asset("style.css"),
		"{{data}}", string(data),
		"{{script}}", asset("text.js", "table.js", "source.js", "memory.js", "time.js", "ipus.js", "modules.js", "main.js"),
	).WriteString(w, asset("page.html"))
	return err
}

func asset(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("page/" + name)
		if err != nil {
			panic(err)
		}
		joined.Write(content)
	}
	return joined.String()
}
