package main

import (
	"errors"
	"strconv"
)

// latestSession is what a bare --resume stands for.
const latestSession = "last"

// resumeFlag is the value of --resume[=N].
type resumeFlag struct {
	given  bool
	number int // 0 for the latest
}

func (r *resumeFlag) Type() string   { return "N" }
func (r *resumeFlag) String() string { return strconv.Itoa(r.number) }

func (r *resumeFlag) Set(text string) error {
	number, err := strconv.Atoi(text)
	switch {
	case err == nil && number > 0:
		*r = resumeFlag{given: true, number: number}
	case text == latestSession || text == "true" || text == "false": // as any switch takes
		*r = resumeFlag{given: text != "false"}
	default:
		return errors.New("it must be a session's number, which :sessions lists")
	}
	return nil
}
