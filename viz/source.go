package viz

import (
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// Quote gives the code at "file:line", or "" if it is not known. A nil Quote knows none.
type Quote func(source string) string

func (q Quote) of(source string) string {
	if q == nil || source == "" {
		return ""
	}
	return strings.Join(strings.Fields(q(source)), " ")
}

// line is a source and its code.
func (q Quote) line(source string) text.Line {
	return text.Join(SourceText(source), text.Dim.Line("  "+q.of(source)))
}

func sourceID(source string) text.ID { return text.ID{Kind: text.Source, Name: source} }

func stepID(place profile.Place) text.ID { return text.ID{Kind: text.Step, Name: place.Path()} }

// SourceText gives "file:line". Of a long path it keeps the file's name, or the end of that.
func SourceText(source string) text.Line { return text.Accent.Line(shortSource(source)) }

func shortSource(source string) string {
	// The line's digits do not count, so that one file is named one way.
	const most, longestPath = 20, 16
	if strings.LastIndexByte(source, ':') > longestPath {
		source = source[strings.LastIndexAny(source, `/\`)+1:]
	}
	return text.CutStart(source, most)
}
