package files

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"frepl/core/host"
	"frepl/ipu/dtype"
)

func scratchFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sampleFile(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustLoad(t testing.TB, path string) Contents {
	c, err := Load(path, Options{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func encoded(t testing.TB, name string, c Contents) string {
	var out bytes.Buffer
	write, err := Encoder(name, c)
	if err == nil {
		err = write(&out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func npyFile(descr, shape, data string) string {
	header := fmt.Sprintf(`{"shape": %s, "fortran_order": False, "descr": "%s"}`, shape, descr)
	return npyMagic + "\x01\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(header)))) + header + data
}

func safetensorsFile(header, data string) string {
	return eightBytes(uint64(len(header))) + header + data
}

func eightBytes(n uint64) string { return string(binary.LittleEndian.AppendUint64(nil, n)) }

// The samples are made by testdata/generate.py.
func TestReadsWhatNumPyAndPyTorchWrite(t *testing.T) {
	dtypes := map[string]dtype.Type{
		"b1": dtype.Bool, "f2": dtype.Float16, "f4": dtype.Float32, "f8": dtype.Float32,
		"i1": dtype.Int8, "i2": dtype.Int16, "i4": dtype.Int32, "i8": dtype.Int32,
		"u1": dtype.Uint8, "u2": dtype.Uint16, "u4": dtype.Uint32, "u8": dtype.Int32,
	}
	torch := mustLoad(t, "testdata/torch.safetensors")
	arrays := append(mustLoad(t, "testdata/numpy.npz").Arrays, torch.Arrays...)
	if len(arrays) != 45+6 || torch.Metadata["format"] != "pt" {
		t.Fatalf("%d arrays, metadata %v", len(arrays), torch.Metadata)
	}
	for _, named := range arrays {
		a := named.Array
		if a.DType != dtypes[named.Name[:2]] || !slices.Equal(a.Shape, []int{2, 3, 4}) {
			t.Fatalf("%s is %v %v", named.Name, a.DType, a.Shape)
		}
		for i := range 24 {
			want := map[byte]int{'b': i % 2, 'u': i, 'i': i - 12, 'f': i - 12}[named.Name[0]]
			if a.At(i) != float64(want) {
				t.Fatalf("%s[%d] = %v, want %d", named.Name, i, a.At(i), want)
			}
		}
	}
	if !reflect.DeepEqual(mustLoad(t, "testdata/version3.npy"), mustLoad(t, "testdata/plain.npy")) {
		t.Error("version 3 reads differently from version 1")
	}
}

func TestWritesTheBytesThatNumPyDoes(t *testing.T) {
	if got, want := encoded(t, "x.npy", mustLoad(t, "testdata/plain.npy")), sampleFile(t, "plain.npy"); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestEveryDTypeAndShapeComesBack(t *testing.T) {
	var arrays []Named
	for kind := dtype.Float32; kind <= dtype.Bool; kind++ {
		for _, shape := range [][]int{{}, {3}, {0, 2}, {3, 7000}} {
			a := host.NewArray(kind, shape)
			low, high := kind.Range()
			for i := range a.Len() {
				word, _ := kind.Word([]float64{high, low, 1}[i%3])
				a.SetWord(i, word)
			}
			arrays = append(arrays, Named{fmt.Sprintf("層/%v %v", kind, shape), a})
		}
	}
	byName := func(a, b Named) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(arrays, byName)
	for _, name := range []string{"x.NPZ", "x.safetensors"} {
		back := mustLoad(t, scratchFile(t, name, encoded(t, name, Contents{Arrays: arrays}))).Arrays
		if slices.SortFunc(back, byName); !reflect.DeepEqual(back, arrays) {
			t.Errorf("%s changed the arrays", name)
		}
	}
}

func TestRefusesBadArrays(t *testing.T) {
	plain := sampleFile(t, "plain.npy")
	archive := encoded(t, "x.npz", Contents{Arrays: []Named{{"w", mustLoad(t, "testdata/plain.npy").Array}}})
	const pair = `{"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},"b":{"dtype":"U8","shape":[2],"data_offsets":[%d,%d]}}`
	for _, c := range []struct{ name, content, want string }{
		{"cut.npy", plain[:len(plain)-5], "shape [2, 3, 4] needs 96 bytes of data, but there are 91"},
		{"twice.npy", plain + plain, "needs 96 bytes of data, but there are 320"},
		{"header.npy", plain[:40], "ends inside its header"},
		{"claims.npy", npyFile("<f4", "(1000000, 1000000)", ""), "needs 4000000000000 bytes"},
		{"wraps.npy", npyFile("<f4", "(4294967296, 4294967296)", ""), "impossible shape"},
		{"hollow.npy", npyFile("<f4", "(99999999999, 0)", ""), "impossible shape"},
		{"negative.npy", npyFile("<f4", "(-1,)", ""), "header is damaged"},
		{"long.npy", npyMagic + "\x02\x00\xff\xff\xff\xff", "claims to be 4294967295 bytes"},
		{"pickled.npy", sampleFile(t, "pickled.npy"), "pickled Python objects"},
		{"records.npy", sampleFile(t, "records.npy"), "holds records"},
		{"wide.npy", npyFile("<i8", "(1, 2)", eightBytes(1)+eightBytes(1<<31)), "element [0, 1]: 2147483648 does not fit in int32"},
		{"unsigned.npy", npyFile("<u8", "()", eightBytes(math.MaxUint64)), "18446744073709551615 does not fit"},
		{"huge.npy", npyFile("<f8", "(1,)", eightBytes(math.Float64bits(1e300))), "1e+300 is too large for float32"},
		{"limit.npy", npyFile("|u1", "(2000,)", strings.Repeat("x", 2000)), "at least 2000 bytes of memory, and the limit is 1000"},
		{"text.npy", "1,2\n", "not a NumPy array"},
		{"zip.npy", archive, "zip archive"},
		{"cut.npz", archive[:len(archive)-30], "truncated"},
		{"flipped.npz", strings.Replace(archive, "\x80\x3f", "\x81\x3f", 1), `array "w": the data is damaged`},
		{"cut.safetensors", safetensorsFile(fmt.Sprintf(pair, 2, 4), "abc"), `tensor "b": the file is truncated`},
		{"overlap.safetensors", safetensorsFile(fmt.Sprintf(pair, 1, 3), "abc"), "should start at 2"},
		{"size.safetensors", safetensorsFile(fmt.Sprintf(pair, 2, 3), "abc"), "needs 2 bytes of data, but there are 1"},
		{"extra.safetensors", safetensorsFile(fmt.Sprintf(pair, 2, 4), "abcde"), "accounts for 4 bytes"},
		{"claims.safetensors", eightBytes(1 << 40), "claims to be 1099511627776 bytes"},
		{"f8.safetensors", safetensorsFile(`{"a":{"dtype":"F8_E8M0","shape":[],"data_offsets":[0,1]}}`, "a"), `tensor "a": its dtype "F8_E8M0" is not`},
		{"twice.safetensors", safetensorsFile(strings.Replace(fmt.Sprintf(pair, 2, 4), `"b"`, `"a"`, 1), "abcd"), `has "a" twice`},
		{"null.safetensors", safetensorsFile("null", ""), "not a JSON object"},
		{"minus.safetensors", safetensorsFile(fmt.Sprintf(pair, -2, 4), "abcd"), `tensor "b": its header needs`},
		{"lfs.safetensors", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{"model.pt", archive, "save_file"},
		{"empty.npy", "", "empty"},
	} {
		_, err := Load(scratchFile(t, c.name, c.content), Options{}, 1000)
		if text := fmt.Sprint(err); !strings.Contains(text, c.name+": ") || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, text, c.want)
		}
	}
}

func TestAnArrayOfStringsSparesTheRestOfItsArchive(t *testing.T) {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for name, array := range map[string]string{"names": npyFile("<U1", "(1,)", "a\x00\x00\x00"), "x": npyFile("|u1", "(1,)", "\x07")} {
		member, _ := archive.Create(name + ".npy")
		_, _ = io.WriteString(member, array)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	got := mustLoad(t, scratchFile(t, "mixed.npz", content.String()))
	if len(got.Arrays) != 1 || got.Arrays[0].Array.At(0) != 7 || !strings.Contains(fmt.Sprint(got.Unread), "holds text") {
		t.Errorf("got %+v", got)
	}
}

func TestEncoderChecksFirst(t *testing.T) {
	cube := host.NewArray(dtype.Float32, []int{2, 2, 2})
	for name, c := range map[string]Contents{
		"named.npy": {Arrays: []Named{{"a", cube}}}, "unnamed.npz": {Array: cube}, "cube.csv": {Array: cube},
		"twins.npz": {Arrays: []Named{{"a", cube}, {"a", cube}}}, "reserved.safetensors": {Arrays: []Named{{metadataKey, cube}}},
		"unknown.h5": {Array: cube},
	} {
		if _, err := Encoder(name, c); !strings.HasPrefix(fmt.Sprint(err), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// FuzzArrays holds every binary reader to an error, or else to arrays that match their shapes and can be saved.
func FuzzArrays(f *testing.F) {
	f.Add(sampleFile(f, "plain.npy"))
	f.Add(npyFile(">f8", "(1, 1)", "12345678"))
	f.Add(safetensorsFile(`{"a":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}}`, "ab"))
	f.Add(encoded(f, "x.npz", Contents{Arrays: []Named{{"a", host.NewArray(dtype.Bool, []int{2})}}}))
	oneArray := func(file *io.SectionReader, memory *budget) (Contents, error) {
		a, err := readNpy(file, file.Size(), memory)
		return Contents{Arrays: []Named{{"a", a}}}, err
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, read := range []reader{oneArray, readNpz, readSafetensors} {
			c, err := read(inMemory(content), newBudget(0))
			if err != nil {
				continue
			}
			for _, named := range c.Arrays {
				if a := named.Array; a.Len() != host.Count(a.Shape) || writeNpy(io.Discard, a) != nil {
					t.Errorf("%d elements for shape %v", a.Len(), a.Shape)
				}
			}
		}
	})
}

func inMemory(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}
