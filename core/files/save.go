package files

import (
	"io"
	"strings"
	"unicode/utf8"

	"frepl/internal/fault"
)

// Encoder checks that the format of path's extension can hold c, and returns the content for WriteWhole.
func Encoder(path string, c Contents) (func(io.Writer) error, error) {
	switch extension := extensionOf(path); extension {
	case ".csv", ".tsv", ".npy":
		if c.Array == nil {
			return nil, fault.New("%s: a %s file holds one array, not an object of them", path, extension).
				WithFix("save to .npz or .safetensors")
		}
		if extension == ".npy" {
			return func(w io.Writer) error { return writeNpy(w, c.Array) }, nil
		}
		if err := checkTable(c.Array); err != nil {
			return nil, within(path, err)
		}
		return func(w io.Writer) error { return writeTable(w, c.Array, separatorOf(extension)) }, nil
	case ".npz", ".safetensors":
		if c.Array != nil {
			return nil, fault.New("%s: a %s file holds arrays by name", path, extension).
				WithFix("pass an object such as {x: value}, or save to .npy")
		}
		if err := checkNames(c.Arrays); err != nil {
			return nil, within(path, err)
		}
		if extension == ".npz" {
			return func(w io.Writer) error { return writeNpz(w, c.Arrays) }, nil
		}
		return SafetensorsEncoder(c), nil
	}
	return nil, unknownExtension(path)
}

// checkNames refuses names that would not come back as they were saved.
func checkNames(arrays []Named) error {
	seen := map[string]bool{}
	for _, named := range arrays {
		switch name := named.Name; {
		case seen[name]:
			return fault.New("two arrays are named %q", name)
		case name == metadataKey || !utf8.ValidString(name) || strings.ContainsRune(name, 0):
			return fault.New("an array cannot be named %q in a file", name)
		}
		seen[named.Name] = true
	}
	return nil
}

// padding is the spaces that bring a header's length to a multiple of alignment.
func padding(length, alignment int) string {
	return strings.Repeat(" ", (alignment-length%alignment)%alignment)
}
