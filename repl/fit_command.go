package repl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"frepl/core/onnx"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/repl/fit"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
	"frepl/viz/text"
)

func fitCommands() []command {
	return []command{{
		name: ":fit", params: "[FLAGS]", doc: "the quickest way to fit --ipus N: this session's, or a FILE's",
		promptOnly: true, whole: true, once: true, view: showFit,
		flags: func() *pflag.FlagSet { return fitFlags(&FitOptions{}, SettingFlags()) },
	}}
}

// fitFlags is all that :fit takes. It hides the settings that make no difference to a search.
func fitFlags(o *FitOptions, settings *pflag.FlagSet) *pflag.FlagSet {
	flags := o.Options.Flags()
	flags.AddFlagSet(o.Flags())
	settings.VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"target", "tiles", "ipus", "replicas", "timeout"}, f.Name)
	})
	flags.AddFlagSet(settings)
	return flags
}

func showFit(c *call) (text.Page, error) {
	words, err := shlex.Split(strings.ReplaceAll(c.arg, `\`, `\\`)) // a backslash is part of a path on Windows
	if err != nil {
		return nil, fault.New("a quote is not closed")
	}
	var o FitOptions
	chosen, machineFlags := c.settings, SettingFlags()
	flags := fitFlags(&o, machineFlags)
	if err := flags.Parse(words); err != nil {
		return nil, ExplainFlagError(flags, err)
	}
	if flags.NArg() > 1 {
		return nil, fault.New("it takes flags, and at most one FILE").WithFix("put a name with spaces in quotes")
	}
	o.Output, o.Input = expandHome(o.Output), expandHome(o.Input)

	// The cells may have chosen another machine than the flags did.
	now, path := c.engine.Target(), expandHome(flags.Arg(0))
	chosen.Target, chosen.IPUs, chosen.Replicas = now.Name, now.IPUs, 0
	if !flags.Changed("target") {
		chosen.Tiles = now.TilesPerIPU
	}
	if chosen, err = chosen.with(GivenFlags(machineFlags)); err != nil {
		return nil, err
	}
	var result *fit.Result
	if path == "" {
		result, err = c.fitSession(chosen, o)
	} else if err = o.Check(modelfile.Is(path)); err == nil {
		result, err = c.fitFile(path, chosen, o)
	}
	if err != nil {
		return nil, err
	}
	page, err := c.showFit(result, o)
	if err != nil {
		c.session.showWhole(c.out, page)
	}
	return page, err
}

// fitSession searches the session's pipeline, or else its model.
func (c *call) fitSession(chosen settings, o FitOptions) (*fit.Result, error) {
	models, hasPipeline := c.engine.Models(), len(c.engine.Pipelines()) > 0
	if !hasPipeline && len(models) != 1 {
		return nil, fault.New("it needs a session with an fr.pipeline, or with one ONNX model").
			WithFix("build a pipeline, or write :fit MODEL.onnx --ipus N")
	}
	if err := o.Check(!hasPipeline); err != nil {
		return nil, err
	}
	if !hasPipeline {
		if err := c.followModel(&o, models[0]); err != nil {
			return nil, err
		}
		return c.fitModel(models[0].Path, chosen, o)
	}
	chosen.Replicas = cmp.Or(chosen.Replicas, c.engine.Target().Replicas)
	var cells []notebook.Cell
	for i, cell := range c.cells {
		if cell.File == "" { // the plan's own cell must not change the numbers in errors
			cell.File, cell.Line = fmt.Sprintf("[%d]", i+1), 1
		}
		if !cell.Interrupted {
			cell.Output = nil
			cells = append(cells, cell)
		}
	}
	return c.fitCells("This session", cells, chosen)
}

// followModel takes the options that the session's model was loaded with, but for its batch, where no flag gives them.
func (c *call) followModel(o *FitOptions, source onnx.Source) error {
	description, err := onnx.Describe(source.Path)
	if err != nil {
		return err
	}
	for _, dim := range source.Dims {
		if _, given := o.Dims.Find(dim.Key); !given && !slices.Contains(description.BatchDims(), dim.Key) {
			o.Dims = append(o.Dims, modelfile.Dim{Name: dim.Key, Size: dim.Value})
		}
	}
	o.DType = cmp.Or(o.DType, modelfile.DType(source.DType))
	o.Train = o.Train || slices.ContainsFunc(c.engine.Profile().Steps, func(s profile.Step) bool { return s.Backward })
	return nil
}
