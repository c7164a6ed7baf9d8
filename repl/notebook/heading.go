package notebook

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A heading follows a cell's marker, in Jupytext's form: a title, the kind in square brackets, and keys with JSON
// values.
//
//	// %% the data [markdown] tags=["setup"]

const keyPattern = `(?:[\w.@/-]+|"(?:[^"\\]|\\.)*")`

var (
	kindInBrackets = regexp.MustCompile(`(?i)(?:^|\s)\[(markdown|md|raw|properties)\]$`)
	keyAnywhere    = regexp.MustCompile(`(?:^|\s)` + keyPattern + `=`)
	keyAtStart     = regexp.MustCompile(`^\s*(` + keyPattern + `)=`)
	bareKey        = regexp.MustCompile(`^[\w.@/-]+$`)
)

// parseHeading gives a cell with no text. Whatever it cannot read as a kind or a key is part of the title.
func parseHeading(heading string) Cell {
	var cell Cell
	heading = strings.TrimSpace(heading)
	for _, at := range keyAnywhere.FindAllStringIndex(heading, 8) {
		cell.Metadata = parseKeys(heading[at[0]:])
		if cell.Metadata != nil {
			heading = strings.TrimSpace(heading[:at[0]])
			break
		}
	}
	// Jupytext puts the kind after the title, and people also put it before.
	first, rest, _ := strings.Cut(heading, " ")
	if match := kindInBrackets.FindStringSubmatch(heading); match != nil {
		cell.Kind, heading = kindNamed(match[1]), strings.TrimSuffix(heading, match[0])
	} else if match := kindInBrackets.FindStringSubmatch(first); match != nil {
		cell.Kind, heading = kindNamed(match[1]), rest
	}
	cell.Title = strings.TrimSpace(heading)
	if cell.Kind != Properties { // whose keys are the whole notebook's
		cell.takeString("title", &cell.Title)
		cell.takeString("dir", &cell.Dir)
	}
	return cell
}

func kindNamed(name string) Kind {
	if strings.EqualFold(name, "md") {
		return Markdown
	}
	return Kind(strings.ToLower(name))
}

// parseKeys is nil unless all of text is keys and values.
func parseKeys(text string) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for text != "" {
		match := keyAtStart.FindStringSubmatch(text)
		if match == nil {
			return nil
		}
		key := match[1]
		if key[0] == '"' && json.Unmarshal([]byte(match[1]), &key) != nil {
			return nil
		}
		text = text[len(match[0]):]

		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&value) == nil {
			text = text[decoder.InputOffset():]
		} else if unquoted, err := strconv.Unquote(text); err == nil && key == "dir" { // it may have Go's escapes
			value, text = toJSON(unquoted), ""
		} else {
			return nil
		}
		values[key] = value
	}
	return values
}

// takeString moves a key out of the metadata, if it holds a string.
func (h *Heading) takeString(key string, into *string) {
	if json.Unmarshal(h.Metadata[key], into) == nil {
		delete(h.Metadata, key)
	}
	if len(h.Metadata) == 0 {
		h.Metadata = nil
	}
}

// metadataWith is a copy of the metadata with more keys. Those that are empty are left out.
func (h Heading) metadataWith(more map[string]string) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	maps.Copy(all, h.Metadata)
	for key, value := range more {
		if value != "" {
			all[key] = toJSON(value)
		}
	}
	return all
}

// heading is what parseHeading reads. Unless it is empty, it starts with a space.
func (c Cell) heading() string {
	var words []string
	more := map[string]string{"dir": c.Dir}
	if parseHeading(c.Title).Title != c.Title || strings.ContainsAny(c.Title, "\r\n\u2028\u2029`") {
		more["title"] = c.Title
	} else if c.Title != "" {
		words = append(words, c.Title)
	}
	if c.Kind != Code {
		words = append(words, "["+string(c.Kind)+"]")
	}
	metadata := c.metadataWith(more)
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		value := toJSON(metadata[key])
		if !bareKey.MatchString(key) {
			key = string(toJSON(key))
		}
		words = append(words, key+"="+string(value))
	}
	if words == nil {
		return ""
	}
	return " " + strings.Join(words, " ")
}

// toJSON gives one line.
func toJSON[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is given only strings, our own structs, and JSON that was read
	return bytes.TrimSpace(text.Bytes())
}
