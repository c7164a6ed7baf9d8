package modelfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"frepl/ipu/dtype"
)

// Options are the flags that apply only to a model.
type Options struct {
	Dims  Dims
	DType DType
	Train bool
	Input string
}

// Flags declares the flags that set the options.
func (o *Options) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&o.Dims, "dim", "for an ONNX model, the size of a named dimension; it can be repeated")
	flags.Var(&o.DType, "dtype", "for an ONNX model, convert its weights and arithmetic: float16 or float8_143")
	flags.BoolVar(&o.Train, "train", false, "for an ONNX model, add a loss, its gradients and an AdamW step")
	flags.StringVar(&o.Input, "input", "",
		"for an ONNX model, run on the arrays in `FILE.npz`; without it there is no data")
	return flags
}

// Given reports whether any of the flags was used.
func (o *Options) Given() bool {
	return len(o.Dims) > 0 || o.DType != DType(dtype.None) || o.Train || o.Input != ""
}

// Dim is the size of one named dimension.
type Dim struct {
	Name string
	Size int
}

// Dims is the value of --dim.
type Dims []Dim

func (d *Dims) Type() string { return "NAME=N" }

func (d *Dims) String() string {
	words := make([]string, len(*d))
	for i, dim := range *d {
		words[i] = fmt.Sprintf("%s=%d", dim.Name, dim.Size)
	}
	return strings.Join(words, " ")
}

// Set adds a dimension, or replaces one.
func (d *Dims) Set(text string) error {
	equals := strings.LastIndexByte(text, '=')
	size, err := strconv.Atoi(text[equals+1:])
	if equals < 1 || err != nil || size < 0 {
		return errors.New("it must be a name and a size, such as batch=8")
	}
	*d = slices.DeleteFunc(*d, func(dim Dim) bool { return dim.Name == text[:equals] })
	*d = append(*d, Dim{Name: text[:equals], Size: size})
	return nil
}

// Find is a dimension's size, if it was given.
func (d *Dims) Find(name string) (size int, given bool) {
	for _, dim := range *d {
		if dim.Name == name {
			return dim.Size, true
		}
	}
	return 0, false
}

// DType is the value of --dtype.
type DType dtype.Type

func (t *DType) Type() string { return "TYPE" }

func (t *DType) String() string {
	if dtype.Type(*t) == dtype.None {
		return ""
	}
	return dtype.Type(*t).String()
}

// Set accepts the name of a float type.
func (t *DType) Set(text string) error {
	parsed, known := dtype.Parse(text)
	if !known || !parsed.IsFloat() {
		return errors.New("it must be a float type, such as float16 or float8_143")
	}
	*t = DType(parsed)
	return nil
}
