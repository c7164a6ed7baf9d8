package files

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"

	"frepl/core/host"
	"frepl/internal/fault"
)

const (
	metadataKey          = "__metadata__"
	maxSafetensorsHeader = 100_000_000 // the format's own limit
)

// safetensorsHeader is read and written here because the Go library for the format has no FP8, accepts a repeated name,
// and needs the whole file in memory.
type safetensorsHeader struct {
	tensors  []tensorEntry
	metadata map[string]string
}

type tensorEntry struct {
	name    string
	DType   string   `json:"dtype"`
	Shape   []uint64 `json:"shape"`
	Offsets []uint64 `json:"data_offsets"`
}

func readSafetensorsHeader(file *io.SectionReader) (header safetensorsHeader, dataSize uint64, err error) {
	var length uint64
	if binary.Read(file, binary.LittleEndian, &length) != nil {
		return header, 0, fault.New("the file is truncated: it has only %d bytes", file.Size())
	}
	rest := uint64(file.Size()) - 8
	if length > min(rest, maxSafetensorsHeader) {
		return header, 0, fault.New("the header claims to be %d bytes long, in a file of %d", length, file.Size()).
			WithNote("the file is truncated, or is not a safetensors file")
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(file, text); err != nil {
		return header, 0, err
	}
	return header, rest - length, header.parse(text)
}

func (h *safetensorsHeader) parse(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := decoder.Token(); opening != json.Delim('{') || !json.Valid(text) {
		return fault.New("the header is damaged: it is not a JSON object")
	}
	seen := map[string]bool{}
	for decoder.More() {
		key, _ := decoder.Token() // in valid JSON it is a string
		entry := tensorEntry{name: key.(string)}
		switch {
		case seen[entry.name]:
			return fault.New("the header has %s twice", quote(entry.name))
		case entry.name == metadataKey:
			if decoder.Decode(&h.metadata) != nil {
				return fault.New("the header's %s may hold only strings", metadataKey)
			}
		case decoder.Decode(&entry) != nil || entry.DType == "" || entry.Shape == nil || len(entry.Offsets) != 2:
			return fault.New("tensor %s: its header needs a dtype, a shape and two data_offsets, "+
				"in whole numbers from 0",
				quote(entry.name))
		default:
			h.tensors = append(h.tensors, entry)
		}
		seen[entry.name] = true
	}
	return nil
}

// writeSafetensorsHeader describes arrays whose data will follow in the same order.
func writeSafetensorsHeader(w io.Writer, arrays []Named, metadata map[string]string) error {
	const alignment = 8
	entries := map[string]any{}
	if len(metadata) > 0 {
		entries[metadataKey] = metadata
	}
	var begin uint64
	for _, named := range arrays {
		e := elementOf(named.Array.DType)
		end := begin + uint64(host.Count(named.Array.Shape)*e.size)
		entry := tensorEntry{DType: e.safetensors, Shape: []uint64{}, Offsets: []uint64{begin, end}}
		for _, size := range named.Array.Shape {
			entry.Shape = append(entry.Shape, uint64(size))
		}
		entries[named.Name] = entry
		begin = end
	}
	text, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	text = append(text, padding(len(text), alignment)...)
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	_, err = w.Write(append(length, text...))
	return err
}
