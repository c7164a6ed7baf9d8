package files

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"frepl/core/api"
	"frepl/internal/fault"
)

// Options settle what a table leaves open. An error that needs one names it.
type Options struct {
	Separator  string     `json:"separator"`  // one character
	Decimal    string     `json:"decimal"`    // "." or ","
	Header     *bool      `json:"header"`     // whether the first row names the columns
	SkipRows   int        `json:"skipRows"`   // lines to leave out at the top
	Columns    []Column   `json:"columns"`    // those to read, in this order
	Missing    []string   `json:"missing"`    // more words that stand for NaN
	Categories Categories `json:"categories"` // columns to read as words
	Round      []string   `json:"round"`      // columns whose whole numbers float32 may merge
	Encoding   string     `json:"encoding"`   // a WHATWG label, for a file that is not UTF-8
}

// Column chooses a column by its name, or by its position from 0.
type Column struct {
	api.Union
	Name     *string
	Position *int
}

// Categories names columns of words, or gives each one's words in the order of their codes.
type Categories struct {
	api.Union
	Names []string
	Words map[string][]string
}

func (o Options) isZero() bool { return reflect.ValueOf(o).IsZero() }

func (o Options) mayHaveHeader() bool { return o.Header == nil || *o.Header }

func (o Options) check() error {
	switch {
	case utf8.RuneCountInString(o.Separator) > 1 || strings.ContainsAny(o.Separator, "\"\r\n\x00\uFFFD"):
		return fault.New("separator must be one character other than a quote or a line end, not %q", o.Separator)
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return fault.New(`decimal must be "." or ",", not %q`, o.Decimal)
	case o.SkipRows < 0:
		return fault.New("skipRows must be 0 or more, not %d", o.SkipRows)
	case o.Columns != nil && len(o.Columns) == 0:
		return fault.New("columns must name at least one column")
	}
	return nil
}
