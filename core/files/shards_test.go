package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/core/host"
	"frepl/ipu/dtype"
)

func TestShards(t *testing.T) {
	folder := t.TempDir()
	for i, name := range []string{"a", "b"} {
		shard := Contents{Arrays: []Named{{
			Name: name, Array: host.FromWords(dtype.Int32, []int{2}, []uint32{uint32(i), 7}),
		}}}
		if err := WriteWhole(filepath.Join(folder, name+".safetensors"), SafetensorsEncoder(shard)); err != nil {
			t.Fatal(err)
		}
	}
	load := func(weightMap string, maxBytes int) (Contents, error) {
		index := filepath.Join(folder, "model.safetensors.index.json")
		if err := os.WriteFile(index, []byte(`{"metadata": {}, "weight_map": {`+weightMap+`}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadLocated(index, func(path string) string { return path }, Options{}, maxBytes)
	}

	const both = `"a": "a.safetensors", "b": "b.safetensors"`
	all, err := load(both, 16)
	if err != nil || len(all.Arrays) != 2 || all.Arrays[1].Name != "b" || all.Arrays[1].Array.At(0) != 1 {
		t.Fatalf("got %v, %v", all, err)
	}
	if _, err := load(both, 15); err == nil || !strings.Contains(err.Error(), "the limit is 15") {
		t.Errorf("the shards must share one limit, but got %v", err)
	}
	for weightMap, want := range map[string]string{
		``:                              `"weight_map"`,
		`"a": "gone.safetensors"`:       "gone.safetensors",
		`"a": "../a.safetensors"`:       "must lie in its folder",
		`"a": "b.safetensors"`:          "does not put there",
		both + `, "c": "a.safetensors"`: "which lacks it",
	} {
		if _, err := load(weightMap, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with {%s}: got %v, want %q", weightMap, err, want)
		}
	}
}
