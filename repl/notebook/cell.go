package notebook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"frepl/jsbind/syntax"
)

// Kind says what a cell holds. Only Code takes a number.
type Kind string

// The kinds of cell. Parse gives Code for all that can be run, and a session splits that into Code, Comment and
// Command.
const (
	Code       Kind = ""
	Markdown   Kind = "markdown"
	Raw        Kind = "raw"
	Comment    Kind = "comment"    // JavaScript with no statement
	Command    Kind = "command"    // a :command of a notebook file
	View       Kind = "view"       // a :command that was typed; it is exported, but not saved
	Properties Kind = "properties" // no text: its Metadata is that of a whole Jupyter notebook
)

// Cell is one piece of a notebook. Its JSON form is part of the journal.
type Cell struct {
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text"`
	Heading
	// Joined says that the file had this in the same cell as the one before, as it may have a command after code.
	Joined bool `json:"joined,omitempty"`
	// Prefix is the command that stood before the code, such as "%time ".
	Prefix string `json:"prefix,omitempty"`
	// Loaded identifies the cells that a :load command added, which follow it.
	Loaded *Fingerprint `json:"loaded,omitempty"`

	// File and Line place a cell that came from a file. Dir is where its imports start, if not the working directory.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Script marks a whole file, which shows no value and holds no commands.
	Script bool `json:"script,omitempty"`
	// TypeScript marks a cell that may hold types, though its File does not say so.
	TypeScript bool `json:"typescript,omitempty"`

	// Interrupted marks a cell that was stopped part way. A replay runs it as far as Stop, and without one not at all.
	Interrupted bool  `json:"interrupted,omitempty"`
	Stop        *Stop `json:"stop,omitempty"`
	// Reads is what the cell found in the files that it read, by absolute path.
	Reads map[string][]Read `json:"reads,omitempty"`

	Output Output `json:"output,omitempty"`
	// Outdated says that the cells or files which led to Output have changed since.
	Outdated bool `json:"outdated,omitempty"`
	// Costly marks a command that replays the cells, which is too slow to repeat at every edit.
	Costly bool `json:"costly,omitempty"`
}

// Heading is what a file says about a cell, apart from its text.
type Heading struct {
	Title    string                     `json:"title,omitempty"`
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"` // tags, and whatever else Jupyter keeps
	ID       string                     `json:"id,omitempty"`       // Jupyter's
	Preamble bool                       `json:"preamble,omitempty"` // it stood above a script's first marker
}

// IsTypeScript reports whether the cell may hold types.
func (c Cell) IsTypeScript() bool { return c.TypeScript || syntax.IsTypeScript(c.File) }

// AsComment is the cell in a form that is kept but never run.
func (c Cell) AsComment(why string) Cell {
	text := commented(c.Prefix + c.Text)
	if why != "" {
		text = commented(why) + "\n" + text
	}
	return Cell{Kind: Comment, Text: text, Heading: c.Heading, Joined: c.Joined}
}

// commented puts "//" before each line.
func commented(text string) string {
	lines := strings.Split(javaScriptLineEnds.Replace(text), "\n")
	for i, line := range lines {
		lines[i] = "//"
		if line != "" {
			lines[i] += " " + line
		}
	}
	return strings.Join(lines, "\n")
}

var javaScriptLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// Stop is where a cell was interrupted: a count of what it had done.
type Stop struct {
	Events int `json:"events"`
	Turns  int `json:"turns"`
	Steps  int `json:"steps"`
	// Rough says that the cell went on from there in plain JavaScript, which has nothing to count.
	Rough bool `json:"rough,omitempty"`
}

// Read says which version of a file a cell found, from one of its reads of that file on.
type Read struct {
	From    int    `json:"from,omitempty"` // 0 is the cell's first read of the file
	Version string `json:"version"`
}

// Fingerprint tells whether a run of cells is still the same.
type Fingerprint struct {
	Count  int    `json:"count"`
	Digest string `json:"digest"`
}

// FingerprintOf covers the cells' kinds and texts.
func FingerprintOf(cells []Cell) *Fingerprint {
	hash := sha256.New()
	for _, cell := range cells {
		fmt.Fprintf(hash, "%q%q", cell.Kind, cell.Text)
	}
	return &Fingerprint{Count: len(cells), Digest: fmt.Sprintf("%.8x", hash.Sum(nil))}
}

// Output is what a cell showed.
type Output []Span

// Span is text in one style, and may hold line ends. The colours are a terminal's 256, and 0 is none.
type Span struct {
	Text       string `json:"t"`
	Color      uint8  `json:"c,omitempty"`
	Background uint8  `json:"g,omitempty"`
	Bold       bool   `json:"b,omitempty"`
}

// String is the output without its styles.
func (o Output) String() string {
	var text strings.Builder
	for _, span := range o {
		text.WriteString(span.Text)
	}
	return text.String()
}
