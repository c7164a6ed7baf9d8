package main

import (
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/repl"
	"frepl/viz/trace"
)

// figuresOf reads a saved profile, or runs a script with its arguments. Only a script gives a session.
func (a *app) figuresOf(args []string) (*profile.Profile, *repl.Session, error) {
	if !repl.IsProfile(args[0]) {
		session, err := a.start(job{file: args[0], args: args[1:]})
		if err != nil {
			return nil, nil, err
		}
		return session.Engine().ProfileWithLines(), session, nil
	}
	if len(args) > 1 || len(repl.GivenFlags(a.settings)) > 0 || a.profile != "" || a.trace != "" {
		return nil, nil, fault.New("%s is a saved profile, so nothing is run, and arguments or flags for a run cannot apply", args[0]).
			WithFix("leave them out, or give the script")
	}
	saved, err := repl.ReadProfile(args[0])
	if err != nil {
		return nil, nil, exit{statusFailed, err}
	}
	return saved, nil, nil
}

// checkOutputs catches "--profile train.js", where the script's name was taken for the output's.
func (a *app) checkOutputs(script string) error {
	for _, path := range []string{a.profile, a.trace} {
		if slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".ipynb", ".md"}, strings.ToLower(filepath.Ext(path))) {
			return fault.New("--profile and --trace take the file to write, but %s is a script's name", path).
				WithFix("write frepl --profile OUT.json %s", path)
		}
	}
	if a.profile != "" && filepath.Clean(a.profile) == filepath.Clean(a.trace) {
		return fault.New("--profile and --trace would both write %s", a.profile)
	}
	return cmp.Or(spare(script, a.profile, a.trace), profileOutput.check(a.profile), traceOutput.check(a.trace))
}

// saveFigures writes the files that flags asked for.
func (a *app) saveFigures(session *repl.Session) error {
	engine := session.Engine()
	writeProfile := func(w io.Writer) error { return json.NewEncoder(w).Encode(engine.ProfileWithLines()) }
	writeTrace := func(w io.Writer) error { return trace.Write(w, engine.Target(), engine.Trace()) }
	return cmp.Or(a.save(profileOutput, a.profile, writeProfile), a.save(traceOutput, a.trace, writeTrace))
}
