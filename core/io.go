package core

import (
	"errors"
	"io"
	"os"

	"frepl/core/api"
	"frepl/core/files"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// savable is one array to save.
type savable struct {
	api.Union
	Tensor *Tensor
	Data   *host.Data
}

type savables struct {
	api.Union
	Tensor *Tensor
	Data   *host.Data
	Named  api.Entries[savable]
}

type loaded struct {
	api.Union
	Array *host.Array
	Named api.Entries[*host.Array]
}

var _ = declare(
	api.Decl{
		Name: "fr.io.load", Params: "path, options?", Func: (*Graph).loadFile, Example: `fr.io.writeText("t.csv", "a,b\n1,2\n"); fr.io.load("t.csv").toArray()`,
		Doc: "Reads a file by its extension: .csv, .tsv and .npy give a host array; .npz and .safetensors give {name: hostArray}. The options are for tables.",
	},
	api.Decl{
		Name: "fr.io.save", Params: "path, value", Func: (*Graph).saveFile, Example: `fr.io.save("w.npz", {w: fr.ones([2])})`,
		Doc: "Writes a tensor or a host array, or an object of them, in the format of the extension, whole or not at all.",
	},
	api.Decl{
		Name: "fr.io.readText", Params: "path", Doc: "A file's text.", Example: `fr.io.writeText("a.txt", "hello"); fr.io.readText("a.txt")`,
		Func: func(g *Graph, path string) string {
			g.requireRoomFor(path)
			text, err := files.ReadText(path)
			fault.Check(err)
			if warning := files.Garbled(path, 1, text); warning != "" {
				g.config.Warn(warning)
			}
			return text
		},
	},
	api.Decl{
		Name: "fr.io.readBytes", Params: "path", Doc: "A file's bytes, as a Uint8Array.", Example: `fr.io.writeText("a.txt", "hello"); fr.io.readBytes("a.txt")`,
		Func: func(g *Graph, path string) host.Value {
			g.requireRoomFor(path)
			bytes, err := os.ReadFile(path)
			fault.Check(err)
			return host.Value{Array: &host.Array{Shape: []int{len(bytes)}, DType: dtype.Uint8, Bytes: bytes}, Typed: true}
		},
	},
	api.Decl{
		Name: "fr.io.writeText", Params: "path, text", Doc: "Writes text as UTF-8, whole or not at all.", Example: `fr.io.writeText("a.txt", "hello")`,
		Func: func(g *Graph, path, text string) {
			fault.Check(g.config.WriteFile(path, func(w io.Writer) error {
				_, err := io.WriteString(w, text)
				return err
			}))
		},
	},
)

// requireRoomFor refuses a file that is too large to read whole, or that may have no end.
func (g *Graph) requireRoomFor(path string) {
	info, err := os.Stat(path)
	if err != nil {
		fault.New("cannot read %s: %v", path, errors.Unwrap(err)).WithNote("paths are relative to the working directory").Throw()
	}
	if info.Mode()&os.ModeDevice != 0 {
		fault.New("%s is a device, not a file", path).Throw()
	}
	if info.Size() > int64(g.config.MaxMemory) {
		fault.New("%s has %d bytes, which is past the limit of %d", path, info.Size(), g.config.MaxMemory).WithFix("raise --max-memory").Throw()
	}
}

func (g *Graph) loadFile(path string, o files.Options) loaded {
	contents, err := files.Load(path, o, g.config.MaxMemory)
	fault.Check(err)
	if contents.Array != nil {
		return loaded{Array: contents.Array}
	}
	named := api.Entries[*host.Array]{}
	for _, array := range contents.Arrays {
		named = append(named, api.Entry[*host.Array]{Key: array.Name, Value: array.Array})
	}
	return loaded{Named: named}
}

func (s savable) array() *host.Array {
	switch {
	case s.Tensor != nil:
		return s.Tensor.array(s.Tensor.load(replicaOption{}))
	case s.Data.Array != nil:
		return s.Data.Array
	}
	return host.FromWords(dataDType(*s.Data), s.Data.Shape, wordsOf(*s.Data, dataDType(*s.Data)))
}

func (g *Graph) saveFile(path string, value savables) {
	var contents files.Contents
	if value.Tensor != nil || value.Data != nil {
		contents.Array = savable{Tensor: value.Tensor, Data: value.Data}.array()
	}
	for _, entry := range value.Named {
		contents.Arrays = append(contents.Arrays, files.Named{Name: entry.Key, Array: entry.Value.array()})
	}
	content, err := files.Encoder(path, contents)
	fault.Check(err)
	fault.Check(g.config.WriteFile(path, content))
}
