package text

import "strings"

// Recorder is a PageWriter that keeps what it is given.
type Recorder struct {
	Limit int // in bytes of text; 0 for none
	Page  Page

	size    int
	midLine bool // the last Write did not end its line
}

// Write keeps plain text.
func (r *Recorder) Write(p []byte) (int, error) {
	if len(p) > 0 && !r.full() {
		lines, ended := strings.CutSuffix(string(p), "\n")
		r.WritePage(Verbatim(lines))
		r.midLine = !ended
	}
	return len(p), nil
}

// WritePage keeps a page.
func (r *Recorder) WritePage(page Page) {
	if r.full() || len(page) == 0 {
		return
	}
	r.size += len(page.String())
	if r.full() {
		page = Normal.Page("… the rest was not kept")
	}
	if r.midLine {
		last := len(r.Page) - 1
		page = Concat(r.Page[last:], page)
		r.Page = r.Page[:last]
	}
	r.Page = append(r.Page, page...)
	r.midLine = false
}

func (r *Recorder) full() bool { return r.Limit > 0 && r.size > r.Limit }
