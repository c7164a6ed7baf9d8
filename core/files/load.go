package files

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"frepl/core/host"
	"frepl/internal/fault"
)

// Named is one array of a file that holds several.
type Named struct {
	Name  string
	Array *host.Array
}

// Unread is an array that no tensor could hold, such as one of strings. The rest of its file is still read.
type Unread struct {
	Name   string
	Reason *fault.Error
}

// Contents is what a file holds.
type Contents struct {
	Array    *host.Array       // .csv, .tsv and .npy
	Arrays   []Named           // .npz and .safetensors
	Metadata map[string]string // .safetensors
	Unread   []Unread          // .npz
}

// Load reads a file by its extension. The arrays may take maxBytes of memory in all; 0 sets no limit.
func Load(path string, o Options, maxBytes int) (Contents, error) {
	var read reader
	switch extension := extensionOf(path); extension {
	case ".csv", ".tsv":
		return load(path, maxBytes, func(file *io.SectionReader, memory *budget) (Contents, error) {
			table, err := readTable(file, separatorOf(extension), o, memory)
			return Contents{Array: table}, err
		})
	case ".npy":
		read = func(file *io.SectionReader, memory *budget) (Contents, error) {
			array, err := readNpy(file, file.Size(), memory)
			return Contents{Array: array}, err
		}
	case ".npz":
		read = readNpz
	case ".safetensors":
		read = readSafetensors
	default:
		return Contents{}, unknownExtension(path)
	}
	if !o.isZero() {
		return Contents{}, onlyForTables(path)
	}
	return load(path, maxBytes, read)
}

func onlyForTables(path string) error {
	return fault.New("%s: options apply only to .csv and .tsv files", path)
}

// LoadCheckpoint reads a safetensors file, whatever its extension. Its arrays of narrow floats have Codes.
func LoadCheckpoint(path string, maxBytes int) (Contents, error) {
	return load(path, maxBytes, func(file *io.SectionReader, memory *budget) (Contents, error) {
		return readTensors(file, memory, stored.readCodes)
	})
}

type reader func(file *io.SectionReader, memory *budget) (Contents, error)

func load(path string, maxBytes int, read reader) (Contents, error) {
	// Opening a pipe could wait for ever, so the kind of file is checked first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Contents{}, cannotRead(path, err)
	case !info.Mode().IsRegular():
		return Contents{}, fault.New("cannot read %s: it is not a regular file", path)
	case info.Size() == 0:
		return Contents{}, fault.New("%s: the file is empty", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Contents{}, cannotRead(path, err)
	}
	defer func() { _ = file.Close() }()
	contents, err := read(io.NewSectionReader(file, 0, info.Size()), newBudget(maxBytes))
	if err != nil {
		return Contents{}, within(path, explainWrongFormat(file, extensionOf(path), err))
	}
	return contents, nil
}

// explainWrongFormat replaces the error for a file that is not what its extension says.
func explainWrongFormat(file io.ReaderAt, extension string, err error) error {
	start := make([]byte, 32)
	n, _ := file.ReadAt(start, 0)
	switch text := string(start[:n]); {
	case strings.HasPrefix(text, "version https://git-lfs"):
		return fault.New("this is a Git LFS pointer, not the data").WithFix("run `git lfs pull`")
	case strings.HasPrefix(text, "PK\x03\x04") && extension != ".npz":
		return fault.New("this is a zip archive, as .npz, .xlsx and PyTorch's .pt files are, and not a %s file",
			extension)
	case strings.HasPrefix(text, npyMagic) && extension != ".npy":
		return fault.New("this is a .npy file").WithFix("rename it")
	}
	return err
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func unknownExtension(path string) error {
	err := fault.New("%s: the name must end in .csv, .tsv, .npy, .npz or .safetensors", path)
	switch extensionOf(path) {
	case ".pt", ".pth", ".bin", ".ckpt":
		return err.WithFix(`PyTorch exchanges weights with safetensors.torch.save_file(model.state_dict(), ` +
			`"model.safetensors") and load_file`)
	case ".xlsx", ".xls", ".ods":
		return err.WithFix("spreadsheets open and save .csv")
	case ".json", ".txt":
		return err.WithFix("for text, use fr.io.readText and fr.io.writeText")
	}
	return err
}

// budget is the memory that one file's arrays may take.
type budget struct{ limit, used int }

func newBudget(maxBytes int) *budget {
	if maxBytes <= 0 {
		maxBytes = math.MaxInt
	}
	return &budget{limit: maxBytes}
}

func (b *budget) take(bytes int) error {
	if bytes > b.limit-b.used {
		return fault.New("loading it takes at least %d bytes of memory, and the limit is %d", b.used+bytes, b.limit).
			WithFix("raise --max-memory")
	}
	b.used += bytes
	return nil
}
