package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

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
	jupyterMetadata map[string]json.RawMessage
	jupyterStamp    struct {
		Flags  []string `json:"flags"`
		Format int      `json:"format"`
	}
	jupyterKernel struct {
		DisplayName string `json:"display_name,omitempty"`
		Language    string `json:"language,omitempty"`
		Name        string `json:"name"`
	}
	// jupyterInput is a cell as it is read. Its outputs are left out, since running it makes them again.
	jupyterInput struct {
		Type        string                     `json:"cell_type"`
		Source      multiline                  `json:"source"`
		Count       int                        `json:"execution_count,omitempty"`
		ID          string                     `json:"id"`
		Metadata    map[string]json.RawMessage `json:"metadata"`
		Attachments json.RawMessage            `json:"attachments,omitempty"`
	}
	jupyterCell struct {
		jupyterInput
		Outputs []jupyterStream `json:"outputs,omitzero"`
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

// part reads kernelspec or language_info. One that is absent, or of another form, is empty.
func (m jupyterMetadata) part(key string) (part jupyterKernel) {
	_ = json.Unmarshal(m[key], &part)
	return part
}

func (m jupyterMetadata) language() string {
	return strings.ToLower(cmp.Or(m.part("kernelspec").Language, m.part("language_info").Name, "javascript"))
}

func (m jupyterMetadata) isTypeScript() bool { return m.language() == "typescript" }

func parseJupyter(path, text string) (Book, error) {
	var file jupyterFile[jupyterInput]
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return Book{}, fault.New("%s is not a Jupyter notebook: %v", path, err)
	}
	if file.Major != 4 {
		return Book{}, fault.New("%s has nbformat %d, but frepl reads nbformat 4", path, file.Major)
	}
	typeScript := file.Metadata.isTypeScript()
	if language := file.Metadata.language(); language != "javascript" && !typeScript {
		return Book{}, fault.New("%s is a notebook in %s, but frepl runs JavaScript and TypeScript", path, language)
	}
	book, err := parseStamp(path, file.Metadata["frepl"])
	if err != nil {
		return Book{}, err
	}
	if own := file.Metadata.unusual(); len(own) > 0 {
		book.Cells = []Cell{{Kind: Properties, Heading: Heading{Metadata: own}}}
	}
	for _, input := range file.Cells {
		cell := input.cell()
		cell.TypeScript = typeScript && cell.Kind == Code
		book.Cells = append(book.Cells, cell)
	}
	return book, nil
}

func parseStamp(path string, text json.RawMessage) (Book, error) {
	var stamp *jupyterStamp
	if err := json.Unmarshal(text, &stamp); text != nil && err != nil {
		return Book{}, fault.New("%s: metadata.frepl is damaged: %v", path, err)
	}
	if stamp == nil {
		return Book{}, nil
	}
	return Book{Flags: stamp.Flags, Stamped: true}, checkFormat(path, stamp.Format)
}

// unusual leaves out the metadata that frepl writes anyway.
func (m jupyterMetadata) unusual() jupyterMetadata {
	own := maps.Clone(m)
	delete(own, "frepl")
	if !m.isTypeScript() {
		delete(own, "language_info")
		if m.part("kernelspec").Name == "frepl" {
			delete(own, "kernelspec")
		}
	}
	return own
}

func (in jupyterInput) cell() Cell {
	cell := Cell{Kind: Raw, Text: strings.Join(in.Source, ""), Heading: Heading{ID: in.ID, Metadata: in.Metadata}}
	switch in.Type {
	case "code":
		cell.Kind = Code
	case "markdown":
		cell.Kind = Markdown
	}
	if in.Attachments != nil {
		cell.Metadata = cell.metadataWith(nil)
		cell.Metadata["attachments"] = in.Attachments
	}
	cell.takeString("title", &cell.Title)
	cell.takeString("frepl_dir", &cell.Dir)
	return cell
}

func (b Book) jupyterMetadata() jupyterMetadata {
	metadata := jupyterMetadata{}
	for _, cell := range b.Cells {
		if cell.Kind == Properties {
			maps.Copy(metadata, cell.Metadata)
		}
	}
	metadata["frepl"] = toJSON(jupyterStamp{Flags: b.Flags, Format: Format})
	language := metadata.language()
	if metadata["kernelspec"] == nil {
		metadata["kernelspec"] = toJSON(jupyterKernel{DisplayName: "frepl", Language: language, Name: "frepl"})
	}
	if metadata["language_info"] == nil {
		metadata["language_info"] = toJSON(jupyterKernel{Name: language})
	}
	return metadata
}

func (b Book) writeJupyter(w io.Writer) error {
	file := jupyterFile[jupyterCell]{Cells: []jupyterCell{}, Metadata: b.jupyterMetadata(), Major: 4, Minor: 5}
	usedIDs, count := map[string]bool{"": true}, 0
	for _, cell := range b.Cells {
		if cell.Kind == Properties {
			continue
		}
		saved := b.jupyterCell(cell)
		for n := len(file.Cells) + 1; usedIDs[saved.ID]; n++ {
			saved.ID = fmt.Sprintf("cell-%d", n)
		}
		usedIDs[saved.ID] = true
		if cell.Kind == Code {
			count++
			saved.Count = count
		}
		file.Cells = append(file.Cells, saved)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(file)
}

func (b Book) jupyterCell(cell Cell) (saved jupyterCell) {
	saved.Type, saved.Source, saved.ID = string(cell.Kind), linesOf(cell.Text), cell.ID
	saved.Metadata = cell.metadataWith(map[string]string{"title": cell.Title, "frepl_dir": cell.Dir})
	if cell.Kind != Code {
		saved.Attachments = saved.Metadata["attachments"]
		delete(saved.Metadata, "attachments")
		return saved
	}
	saved.Type, saved.Outputs = "code", []jupyterStream{}
	if len(cell.Output) > 0 {
		render := b.Render
		if render == nil {
			render = Output.String
		}
		saved.Outputs = []jupyterStream{{Name: "stdout", Type: "stream", Text: linesOf(render(cell.Output))}}
	}
	return saved
}
