// Package modelfile turns MODEL.onnx and its flags into a few plain cells, which users can read, edit and save.
//
// It runs nothing. Start at Cells.
package modelfile

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"frepl/core/files"
	"frepl/core/onnx"
	"frepl/core/onnx/format"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Is reports whether a FILE is a model. One of PyTorch's own files counts, so that it gets the way to export it.
func Is(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".onnx") || format.IsPyTorchFile(path)
}

// Cells is the code that builds a model, and makes one pass of it.
func Cells(path string, o Options) ([]string, error) {
	model, err := onnx.Describe(path)
	if err != nil {
		return nil, err
	}
	o.Dims, err = AllDims(path, model, o)
	if err != nil {
		return nil, err
	}
	last := "for (const [name, tensor] of Object.entries(outputs)) fr.output(name, tensor)"
	if o.Train {
		last, err = trainingCell(path, model)
		if err != nil {
			return nil, err
		}
	}
	return []string{
		"const model = " + LoadCall(path, o),
		inputsCell(model),
		`const outputs = fr.planning({partials: "float32"}, () => model.call(inputs))`,
		last,
		runCell(model, o),
	}, nil
}

func inputsCell(model onnx.Description) string {
	cell := "const inputs = {}\n" +
		"for (const {name, shape, dtype} of model.inputs) inputs[name] = fr.input(name, {shape, dtype})"
	// A vector may be one sample as well as a batch.
	if inputs := model.InputInfos(); len(inputs) > 0 && len(inputs[0].Shape) > 1 {
		cell += "\nfr.countSamples(model.inputs[0].shape[0]) // the batch"
	}
	return cell
}

// LoadCall is the JavaScript that loads a model with its options.
func LoadCall(path string, o Options) string {
	var sizes, options []string
	for _, dim := range o.Dims {
		sizes = append(sizes, fmt.Sprintf("%s: %d", key(dim.Name), dim.Size))
	}
	if sizes != nil {
		options = append(options, "dims: {"+strings.Join(sizes, ", ")+"}")
	}
	if name := o.DType.String(); name != "" {
		options = append(options, "dtype: "+Quote(name))
	}
	if !o.Train {
		options = append(options, "frozen: true")
	} else if dtype.Type(o.DType).IsFloat8() {
		options = append(options, "masterWeights: true")
	}
	if options == nil {
		return fmt.Sprintf("fr.onnx.load(%s)", Quote(path))
	}
	return fmt.Sprintf("fr.onnx.load(%s, {%s})", Quote(path), strings.Join(options, ", "))
}

// Loss is the JavaScript for the loss of --train, from an object named outputs.
func Loss(path string, model onnx.Description) (string, error) {
	outputs := model.OutputInfos()
	if len(outputs) == 0 || outputs[0].Type.Supported() && !outputs[0].Type.IsFloat() {
		return "", fault.New("--train takes the mean square of the first output as its loss, "+
			"but that of %s is not a float",
			path).
			WithFix("export the model with its scores or its loss first")
	}
	return member("outputs", outputs[0].Name) + `.astype("float32").square().mean()`, nil
}

func trainingCell(path string, model onnx.Description) (string, error) {
	loss, err := Loss(path, model)
	if err != nil {
		return "", err
	}
	return "// A stand-in for your own loss.\n" +
		"const loss = " + loss + "\n" +
		"loss.backward()\n" +
		"fr.optim.adamW({lr: 1e-4}).step(Object.values(model.variables).filter((w) => w.hasGrad))\n" +
		`fr.output("loss", loss)`, nil
}

func runCell(model onnx.Description, o Options) string {
	if o.Input == "" {
		return "// With --no-run, this only counts the cycles.\nconst results = fr.run(model.zeros(), {typed: true})"
	}
	var arrays []string
	for _, input := range model.InputInfos() {
		arrays = append(arrays, key(input.Name)+": "+member("data", input.Name))
	}
	show := "outputs"
	if o.Train {
		show = "loss"
	} else if outputs := model.OutputInfos(); len(outputs) == 1 {
		show = member("outputs", outputs[0].Name)
	}
	return fmt.Sprintf("const data = fr.io.load(%s)\nconst results = fr.run({%s}, {typed: true})\n%s",
		Quote(o.Input), strings.Join(arrays, ", "), show)
}

// AllDims is the size of every named dimension: from the flags, or else from the arrays of --input.
func AllDims(path string, model onnx.Description, o Options) (Dims, error) {
	names, dims := model.DimNames(), slices.Clone(o.Dims)
	for _, dim := range dims {
		if !slices.Contains(names, dim.Name) {
			unknown := onnx.UnknownDim(dim.Name, names)
			unknown.Message = path + ": " + unknown.Message
			return nil, unknown
		}
	}
	if o.Input != "" {
		if err := dims.addFromArrays(model, o.Input); err != nil {
			return nil, err
		}
	}
	var missing, flags []string
	for _, name := range names {
		if _, given := dims.Find(name); !given {
			missing, flags = append(missing, name), append(flags, "--dim "+name+"=N")
		}
	}
	if missing != nil {
		return nil, fault.New("%s leaves the size of %s open, and an IPU's program needs it",
			path, strings.Join(missing, " and ")).
			WithFix("add %s", strings.Join(flags, " "))
	}
	return dims, nil
}

func (d *Dims) addFromArrays(model onnx.Description, path string) error {
	contents, err := files.Load(path, files.Options{}, 0)
	if err != nil {
		return err
	}
	var names []string
	for _, array := range contents.Arrays {
		names = append(names, array.Name)
	}
	for _, input := range model.InputInfos() {
		at := slices.Index(names, input.Name)
		if at < 0 {
			return fault.New("%s has no array named %q, which is one of the model's inputs", path, input.Name).
				WithFix("save each input under its name: numpy.savez(%s, **{%s: array})",
					Quote(path), Quote(input.Name))
		}
		shape := contents.Arrays[at].Array.Shape
		for i, dim := range input.Shape {
			if _, given := d.Find(dim.Name); !given && dim.Size < 0 && len(shape) == len(input.Shape) {
				*d = append(*d, Dim{Name: dim.Name, Size: shape[i]})
			}
		}
	}
	return nil
}

// Quote writes any text as a JavaScript string, so that a name in a file never becomes code.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always can be
	return strings.TrimSuffix(quoted.String(), "\n")
}

func isIdentifier(name string) bool {
	return regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString(name)
}

func key(name string) string {
	if isIdentifier(name) {
		return name
	}
	return "[" + Quote(name) + "]"
}

func member(object, name string) string {
	if isIdentifier(name) {
		return object + "." + name
	}
	return object + "[" + Quote(name) + "]"
}
