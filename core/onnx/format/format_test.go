package format_test

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/internal/onnxtest"
)

type message = onnxtest.Message

func decode(file []byte) *format.Model { return format.Decode(bytes.NewReader(file), int64(len(file))) }

func TestModulesAndLinesOfBothExporters(t *testing.T) {
	const traceback = `File "/lib/torch/nn/modules/container.py", line 250, in forward
    input = module(input)
  File "C:\work\net.py", line 12, in forward
    return self.act(x)
  File "/lib/torch/nn/modules/activation.py", line 144, in forward`
	scopes := func(list string) message { return message{}.Pair(9, "pkg.torch.onnx.name_scopes", list) }
	g := &onnxtest.Graph{}
	var want []string
	add := func(place, weight string, extra ...message) {
		g.Node("Op", nil, []string{"x", weight}, nil, extra...)
		want = append(want, place)
	}
	add("encoder/layer.0 net.py:7", "", message{}.Text(3, "/encoder/layer.0/Relu").
		Text(6, "/lib/torch/nn/functional.py(1704): relu\n/envs/torch/lib/net.py(7): forward\n"))
	add("encoder/layer.1/act net.py:12", "", message{}.Pair(9, "pkg.torch.onnx.stack_trace", traceback),
		scopes("['', 'encoder', 'encoder.layer.1', 'encoder.layer.1.act', 'relu']"))
	add("encoder/layer.1 ", "") // an optimiser's node, between its neighbours
	add("encoder/layer.1/out ", "", scopes("['', 'encoder', 'encoder.layer.1', 'encoder.layer.1.out', 'add']"))
	add("stage/stage.0/conv ", "stage.0.conv.weight")
	add("stage/stage.0 ", "", scopes("['', 'stage', 'stage.0', 'add']"))
	add(" ", "", scopes("['', 'add']"))

	var got []string
	for _, node := range decode(g.Encode()).Graph.Nodes {
		got = append(got, node.Module+" "+node.Python.Line().String())
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryWayToStoreElements(t *testing.T) {
	of := func(elements format.Type) message { return message{}.Int(1, 2).Int(2, int(elements)) }
	for name, c := range map[string]struct {
		tensor message
		want   [2]float64
	}{
		"packed floats": {of(format.Float32).Bytes(4, host.As[byte]([]float32{1.5, -2})), [2]float64{1.5, -2}},
		"doubles": {
			of(format.Float64).Bytes(10, host.As[byte]([]float64{0.1, 1e300})), [2]float64{0.1, 1e300},
		},
		"integers one by one": {of(format.Int64).Int(7, -3).Int(7, 1<<40), [2]float64{-3, 1 << 40}},
		"packed small ones":   {of(format.Uint8).Bytes(5, []byte{0xff, 0x01, 0x07}), [2]float64{255, 7}},
		"float16 as integers": {of(format.Float16).Int(5, 0x3c00).Int(5, 0xfc00), [2]float64{1, math.Inf(-1)}},
		"raw bfloat16":        {of(format.BFloat16).Bytes(9, []byte{0x80, 0x3f, 0x20, 0xc0}), [2]float64{1, -2.5}},
		"raw negative int16":  {of(format.Int16).Bytes(9, []byte{0xfe, 0xff, 0x01, 0x01}), [2]float64{-2, 257}},
	} {
		path := filepath.Join(t.TempDir(), "model.onnx")
		if err := os.WriteFile(path, message{}.Bytes(7, message{}.Bytes(5, c.tensor)).Bytes(8, message{}.Int(2, 20)),
			0o600); err != nil {
			t.Fatal(err)
		}
		source := format.Open(path, filepath.Clean)
		a := known.Read(source, source.Read().Graph.Initializers[0])
		source.Close()
		if got := [2]float64{a.Float(0), a.Float(1)}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(into []byte, offset int64) (int, error) {
	r.bytes += len(into)
	return r.ReaderAt.ReadAt(into, offset)
}

func TestDecodingStepsOverTheWeights(t *testing.T) {
	g := &onnxtest.Graph{}
	g.Weight("w", []int{1 << 20}, make([]float32, 1<<20)...)
	file := g.Encode()
	reader := &countingReader{ReaderAt: bytes.NewReader(file)}
	format.Decode(reader, int64(len(file)))
	if reader.bytes > len(file)/50 {
		t.Errorf("it read %d of %d bytes", reader.bytes, len(file))
	}
}
