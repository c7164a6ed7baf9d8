package repl

import (
	"path/filepath"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/viz"
	"frepl/viz/report"
)

// Report is the web page of the graph as it is now.
func (s *Session) Report(title string) (report.Report, error) { return s.live.report(title) }

func (w *workspace) report(title string) (page report.Report, err error) {
	c := &call{workspace: w} // with no argument, it asks about the fullest tile
	figures := c.engine.Profile()
	live, err := c.liveness()
	if err != nil {
		return page, err
	}
	page = report.Report{Title: title, Version: Version(), Profile: figures, Causes: viz.Causes(figures, live)}
	if figures.Memory.Needed()[live.Tile] > figures.Target.BytesPerTile {
		addresses, err := c.engine.TileMap(live.Tile, c.namedTensors())
		if err != nil {
			return page, err
		}
		page.Causes = viz.WithObstacle(page.Causes, addresses, figures.Memory.Peak[live.Tile])
	}
	const laneColumns = 160
	page.Lanes = viz.LaneShares(c.engine.Lanes(), figures.Cycles.Total, laneColumns)
	if page.Tiles, err = report.ListTiles(figures.Target.Tiles, c.engine.Tile); err != nil {
		return page, err
	}
	figures.Lines = c.engine.Lines(append(figures.Sources(), page.Tiles.Sources()...))
	return page, nil
}

func writeReport(c *call) (string, error) {
	title, isPage := pageTitle(c.path())
	if !isPage {
		return "", fault.New("it writes a web page, but the name is %s", c.path()).WithFix("end the name in .html")
	}
	page, err := c.report(title)
	if err != nil {
		return "", err
	}
	var content strings.Builder
	if err := page.Write(&content); err != nil {
		return "", err
	}
	kept, err := c.replaceFile(content.String(), report.IsPage)
	if err != nil {
		return "", err
	}
	return "Wrote " + c.path() + ".\n" + kept, nil
}

// pageTitle is a file's name without its ending, and whether that ending is a web page's.
func pageTitle(path string) (title string, isPage bool) {
	ending := filepath.Ext(path)
	isPage = slices.Contains([]string{".html", ".htm"}, strings.ToLower(ending))
	return strings.TrimSuffix(filepath.Base(path), ending), isPage
}
