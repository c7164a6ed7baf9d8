package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"frepl/core/files"
	"frepl/internal/fault"
)

// The parts of nbformat 4.5 that frepl uses.
type (
	jupyterFile[C any] struct {
		Cells    []C             `json:"cells"`
		Metadata jupyterMetadata `json:"metadata"`
		Major    int             `json:"nbformat"`
		Minor    int             `json:"nbformat_minor"`
	}
	jupyterMetadata struct {
		Frepl    *jupyterStamp `json:"frepl"`
		Kernel   jupyterKernel `json:"kernelspec"`
		Language struct {
			Name string `json:"name"`
		} `json:"language_info"`
	}
	jupyterStamp struct {
		Flags  []string `json:"flags"`
		Format int      `json:"format"`
	}
	jupyterKernel struct {
		DisplayName string `json:"display_name"`
		Language    string `json:"language"`
		Name        string `json:"name"`
	}
	jupyterSource struct {
		Type   string    `json:"cell_type"`
		Source multiline `json:"source"`
	}
	jupyterCellMetadata struct {
		Dir string `json:"frepl_dir,omitempty"`
	}
	// jupyterInput is a cell as it is read. Other kernels' outputs have other forms, so they are left out.
	jupyterInput struct {
		jupyterSource
		Metadata jupyterCellMetadata `json:"metadata"`
	}
	jupyterCell struct {
		jupyterSource
		Count    int                 `json:"execution_count"`
		ID       string              `json:"id"`
		Metadata jupyterCellMetadata `json:"metadata"`
		Outputs  []jupyterStream     `json:"outputs"`
	}
	jupyterStream struct {
		Name string    `json:"name"`
		Type string    `json:"output_type"`
		Text multiline `json:"text"`
	}
)

// multiline is text that nbformat stores as one string or as a list of lines.
type multiline []string

func linesOf(text string) multiline { return slices.AppendSeq(multiline{}, strings.Lines(text)) }

func (m *multiline) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(m))
	}
	*m = multiline{""}
	return json.Unmarshal(data, &(*m)[0])
}

func parseJupyter(path, text string) (Book, error) {
	var file jupyterFile[jupyterInput]
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return Book{}, fault.New("%s is not a Jupyter notebook: %v", path, err)
	}
	if file.Major != 4 {
		return Book{}, fault.New("%s has nbformat %d, but frepl reads nbformat 4", path, file.Major)
	}
	if language := cmp.Or(file.Metadata.Kernel.Language, file.Metadata.Language.Name); language != "" && !strings.EqualFold(language, "javascript") {
		return Book{}, fault.New("%s is a notebook in %s, but frepl runs JavaScript", path, language)
	}
	var book Book
	if stamp := file.Metadata.Frepl; stamp != nil {
		if err := checkFormat(path, stamp.Format); err != nil {
			return Book{}, err
		}
		book.Flags = stamp.Flags
	}
	for _, cell := range file.Cells {
		if cell.Type == "code" {
			book.Cells = append(book.Cells, Cell{Text: strings.Join(cell.Source, ""), Dir: cell.Metadata.Dir})
		}
	}
	return book, nil
}

// CheckReplaceable refuses a Jupyter notebook that holds more than code, since Read leaves the rest out and saving would destroy it.
func CheckReplaceable(path string) error {
	if !isJupyter(path) {
		return nil
	}
	text, err := files.ReadText(path)
	if _, missing := os.Stat(path); err != nil && missing == nil { // a missing file has nothing to lose
		return err
	}
	var file struct{ Cells []jupyterSource }
	_ = json.Unmarshal([]byte(text), &file)
	for _, cell := range file.Cells {
		if cell.Type != "code" {
			return fault.New("%s has Markdown or raw cells, which saving over it would lose", path).WithFix("save under another name")
		}
	}
	return nil
}

func (b Book) writeJupyter(w io.Writer) error {
	file := jupyterFile[jupyterCell]{Cells: []jupyterCell{}, Major: 4, Minor: 5}
	file.Metadata.Frepl = &jupyterStamp{Flags: b.Flags, Format: Format}
	file.Metadata.Kernel = jupyterKernel{DisplayName: "frepl", Language: "javascript", Name: "frepl"}
	file.Metadata.Language.Name = "javascript"
	for i, cell := range b.Cells {
		outputs := []jupyterStream{}
		if len(cell.Output) > 0 {
			outputs = append(outputs, jupyterStream{Name: "stdout", Type: "stream", Text: linesOf(cell.Output.Render(b.Color))})
		}
		file.Cells = append(file.Cells, jupyterCell{
			jupyterSource: jupyterSource{Type: "code", Source: linesOf(cell.runnable())},
			Count:         i + 1, ID: fmt.Sprintf("cell-%d", i+1), Metadata: jupyterCellMetadata{cell.Dir}, Outputs: outputs,
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(file)
}
