package files

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"frepl/internal/fault"
)

// Options settle what a table leaves open. An error that needs one names it.
type Options struct {
	Separator  string   `json:"separator"`  // one character
	Decimal    string   `json:"decimal"`    // "." or ","
	Header     *bool    `json:"header"`     // whether the first row names the columns
	SkipRows   int      `json:"skipRows"`   // lines to leave out at the top
	Missing    []string `json:"missing"`    // words that stand for NaN, as an empty cell does
	Categories []string `json:"categories"` // columns to read as words, exactly as they are
	Encoding   string   `json:"encoding"`   // a WHATWG label, for a file that is not UTF-8 and has no byte-order mark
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
	}
	return nil
}
