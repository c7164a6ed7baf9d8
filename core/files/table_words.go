package files

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// code numbers a word in order of appearance. Words that differ only in how Unicode composes an accent are one word.
func (c *column) code(cell cellAt) float32 {
	word := norm.NFC.String(unescapeFormula(cell.text))
	code, known := c.codes[word]
	if !known {
		word = strings.Clone(word) // or it would keep its whole row in memory
		code = len(c.words)
		c.codes[word] = code
		c.words = append(c.words, cellAt{cell.line, word})
	}
	return float32(code)
}

func isBoolean(word string) bool {
	return strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

// finalCodes gives the column's categories, and the place among them of each of c.words.
func (c *column) finalCodes() (categories []string, codes []float32, err error) {
	key := norm.NFC.String
	areBooleans := !slices.ContainsFunc(c.words, func(word cellAt) bool { return !isBoolean(word.text) })
	if areBooleans {
		key = strings.ToLower
	}
	switch {
	case c.given != nil:
		categories = c.given
	case areBooleans:
		categories = []string{"false", "true"}
		for _, word := range c.words {
			categories[slices.Index([]string{"false", "true"}, key(word.text))] = word.text
		}
	default:
		categories = slices.Sorted(maps.Keys(c.codes))
		err = c.checkWords()
	}
	places := map[string]float32{}
	for place, word := range slices.Backward(categories) {
		places[key(word)] = float32(place)
	}
	for _, word := range c.words {
		place, known := places[key(word.text)]
		if !known {
			return nil, nil, c.refuse(word, "is not among the categories that were given").
				WithFix("add it at their end, or pass {missing: [%s]} to read it as NaN", quote(word.text))
		}
		codes = append(codes, place)
	}
	return categories, codes, err
}

// holdsAmounts reports whether every word is a number with something round it: $5, 12%, (3), <0.5, tensor(0.5), or
// with the same unit each time. Words such as class1, or 1st and 2nd, are labels.
func (c *column) holdsAmounts() bool {
	amount := regexp.MustCompile(`^(?:[\w.]+\()?[^\pL\pN]*\p{Nd}[\p{Nd}.,'\pZ]*(?:[eE][-+]?\d+)?([^\p{Nd}]*)$`)
	units := map[string]bool{}
	for _, word := range c.words {
		match := amount.FindStringSubmatch(word.text)
		if match == nil {
			return false
		}
		units[strings.TrimFunc(match[1], func(r rune) bool { return !unicode.IsLetter(r) })] = true
	}
	return len(units) == 1
}

// checkWords refuses words whose codes would silently stand for something else.
func (c *column) checkWords() error {
	const orKeep = ", or pass {categories: [%s]} to take the words as they are"
	const maxLabels = 100 // more is free text, in which two spellings of a word are no mistake
	if !c.asWords && c.holdsAmounts() {
		return c.refuse(c.words[0], "is not a plain number").WithFix("save it as bare numbers"+orKeep, quote(c.name))
	}
	if c.asWords || len(c.words) > maxLabels {
		return nil
	}
	spellings := map[string]cellAt{}
	for _, word := range c.words {
		folded := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(word.text)), ".")
		if other, seen := spellings[folded]; seen && utf8.RuneCountInString(folded) > 1 {
			return c.refuse(word, "would get another code than %s on line %d", quote(other.text), other.line).
				WithFix("spell them alike"+orKeep, quote(c.name))
		}
		spellings[folded] = word
	}
	return nil
}
