package store

import (
	"errors"
	"fmt"
	"io"
	"os"

	"frepl/core/api"
	"frepl/core/files"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// savable is one array to save.
type savable struct {
	api.Union
	Tensor *graph.Tensor
	Data   *host.Data
}

type savables struct {
	api.Union
	Tensor *graph.Tensor
	Data   *host.Data
	Named  api.Entries[savable]
}

type loaded struct {
	api.Union
	Array *host.Array
	Named api.Entries[*host.Array]
}

type textOptions struct {
	Encoding string `json:"encoding"`
}

func ioDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.io.load", Params: "path, options?", Func: loadFile,
			Example: `fr.io.writeText("t.csv", "a,b\n1,2\n"); fr.io.load("t.csv").toArray()`,
			Doc: "Reads a file by its extension: .csv, .tsv and .npy give a host array; " +
				".npz, .safetensors and a sharded model's .safetensors.index.json give {name: hostArray}. " +
				"The options are for tables.",
		},
		{
			Name: "fr.io.save", Params: "path, value, options?", Func: saveFile,
			Example: `fr.io.save("w.npz", {w: fr.ones([2])})`,
			Doc: "Writes a tensor or a host array, or an object of them, in the format of the extension, " +
				"whole or not at all. A tensor that differs between replicas needs `replica`.",
		},
		{
			Name: "fr.io.readText", Params: "path, options?",
			Doc:     "A file's text. It is UTF-8, unless `encoding` is given.",
			Example: `fr.io.writeText("a.txt", "hello"); fr.io.readText("a.txt")`,
			Func: func(g *graph.Graph, path string, o textOptions) string {
				path = g.Session.Locate(path)
				requireRoomFor(g, path)
				text, err := files.ReadEncodedText(path, o.Encoding)
				fault.Check(err)
				return text
			},
		},
		{
			Name: "fr.io.readBytes", Params: "path", Doc: "A file's bytes, as a Uint8Array.",
			Example: `fr.io.writeText("a.txt", "hello"); fr.io.readBytes("a.txt")`,
			Func: func(g *graph.Graph, path string) host.Value {
				path = g.Session.Locate(path)
				requireRoomFor(g, path)
				bytes, err := os.ReadFile(path)
				fault.Check(err)
				return host.Value{
					Array: &host.Array{Shape: []int{len(bytes)}, DType: dtype.Uint8, Bytes: bytes}, Typed: true,
				}
			},
		},
		{
			Name: "fr.io.writeText", Params: "path, text", Doc: "Writes text as UTF-8, whole or not at all.",
			Example: `fr.io.writeText("a.txt", "hello")`,
			Func: func(g *graph.Graph, path, text string) {
				fault.Check(g.Session.WriteFile(path, func(w io.Writer) error {
					_, err := io.WriteString(w, text)
					return err
				}))
			},
		},
	}
}

// requireRoomFor refuses a file that is too large to read whole, or that may have no end.
func requireRoomFor(g *graph.Graph, path string) {
	info, err := os.Stat(path)
	if err != nil {
		fault.New("cannot read %s: %v", path, errors.Unwrap(err)).
			WithNote("paths are relative to the working directory").Throw()
	}
	if info.Mode()&os.ModeDevice != 0 {
		fault.New("%s is a device, not a file", path).Throw()
	}
	if info.Size() > int64(g.Session.MaxMemory) {
		fault.New("%s has %d bytes, which is past the limit of %d", path, info.Size(), g.Session.MaxMemory).
			WithFix("raise --max-memory").Throw()
	}
}

func loadFile(g *graph.Graph, path string, o files.Options) loaded {
	contents, err := files.LoadLocated(path, g.Session.Locate, o, g.Session.MaxMemory)
	fault.Check(err)
	if contents.Array != nil {
		return loaded{Array: contents.Array}
	}
	named := api.Entries[*host.Array]{}
	for _, array := range contents.Arrays {
		named = append(named, api.Entry[*host.Array]{Key: array.Name, Value: array.Array})
	}
	for _, unread := range contents.Unread {
		g.Session.Warn(fmt.Sprintf("%s: the array %q is left out, as no tensor could hold it", path, unread.Name))
		named = append(named, api.Entry[*host.Array]{Key: unread.Name, Refusal: unread.Reason})
	}
	return loaded{Named: named}
}

// requireOneValue stops a save from silently dropping what the other replicas hold.
func requireOneValue(t *graph.Tensor) {
	if others := t.ReplicasThatDiffer(); others != nil {
		t.Blame(fault.New("%s differs between replicas 0 and %d", t.Label("the tensor"), others[0])).
			WithFix("choose one with {replica: 0}, or keep them all with allGather() or fr.checkpoint.save").Throw()
	}
}

func (s savable) array(o graph.ReplicaOption) *host.Array {
	switch {
	case s.Tensor != nil:
		if o.Replica == nil {
			requireOneValue(s.Tensor)
		}
		return s.Tensor.HostArray(s.Tensor.Load(o))
	case s.Data.Array != nil:
		return s.Data.Array
	}
	return host.FromWords(graph.DataDType(*s.Data), s.Data.Shape, graph.WordsOf(*s.Data, graph.DataDType(*s.Data)))
}

func saveFile(g *graph.Graph, path string, value savables, o graph.ReplicaOption) {
	var contents files.Contents
	if value.Tensor != nil || value.Data != nil {
		contents.Array = savable{Tensor: value.Tensor, Data: value.Data}.array(o)
	}
	for _, entry := range value.Named {
		contents.Arrays = append(contents.Arrays, files.Named{Name: entry.Key, Array: entry.Value.array(o)})
	}
	content, err := files.Encoder(path, contents)
	fault.Check(err)
	fault.Check(g.Session.WriteFile(path, content))
}
