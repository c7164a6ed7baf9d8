package repl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
)

// RunModel adds the cells that an ONNX model becomes, and stops at the first error. --timeout covers them all.
func (s *Session) RunModel(ctx context.Context, path string, o modelfile.Options, out Output) error {
	ctx, cancel := s.live.settings.limit(ctx)
	defer cancel()
	return s.runModel(ctx, path, o, out)
}

func (s *Session) runModel(ctx context.Context, path string, o modelfile.Options, out Output) error {
	cells, err := modelfile.Cells(path, o)
	if err != nil {
		return err
	}
	before := s.live.settings
	if o.Input == "" && !before.NoRun {
		if err := s.dropData(path, out); err != nil {
			return err
		}
	}
	out.Cost = nil
	for _, code := range cells {
		err := s.executeSaved(ctx, notebook.Cell{Text: code}, out)
		if err != nil && len(s.live.cells) == 0 {
			return cmp.Or(s.moveTo(before, out), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dropData moves a session that has no cells to --no-run, so that no weight is read.
func (s *Session) dropData(path string, out Output) error {
	if len(s.live.cells) > 0 {
		out.warn("this session has data, so the weights of %s are read and it runs on zeros; "+
			":reset first to avoid that",
			path)
		return nil
	}
	chosen := s.live.settings
	chosen.NoRun, chosen.Checked = true, false
	return s.moveTo(chosen, out)
}

// modelToLoad reads the argument of :load, if it names a model. Its flags may stand before or after it.
func (c *call) modelToLoad() (path string, o modelfile.Options, err error) {
	hasFlags := strings.Contains(" "+c.arg, " --")
	if !hasFlags && modelfile.Is(c.path()) {
		return c.path(), o, nil
	}
	words, _ := syntax.PathWords(c.arg) // with an open quote it is the name of some other file
	if !hasFlags || !slices.ContainsFunc(words, modelfile.Is) {
		return "", o, nil
	}
	flags := o.Flags()
	if err := flags.Parse(words); err != nil {
		return "", o, ExplainFlagError(flags, err)
	}
	if flags.NArg() != 1 {
		return "", o, fault.New("it takes one model and its flags").WithFix("put a name with spaces in quotes")
	}
	o.Input = expandHome(o.Input)
	return expandHome(flags.Arg(0)), o, nil
}
