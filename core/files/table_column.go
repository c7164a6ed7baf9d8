package files

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"frepl/internal/fault"
)

// found is a cell and its line. The zero value means that there was none.
type found struct {
	line int
	text string
}

// column gathers what one column has held so far.
type column struct {
	name        string
	asWords     bool // by the categories option
	firstNumber int  // a line
	words       []found
	codes       map[string]int
}

func (c *column) isEmpty() bool { return c.firstNumber == 0 && len(c.words) == 0 }

// code numbers a word in order of appearance. An accent is the same however it is composed.
func (c *column) code(word string, line int) int {
	word = norm.NFC.String(word)
	code, known := c.codes[word]
	if !known {
		if c.codes == nil {
			c.codes = map[string]int{}
		}
		word, code = strings.Clone(word), len(c.words) // not to keep the whole row alive
		c.codes[word] = code
		c.words = append(c.words, found{line, word})
	}
	return code
}

func (c *column) wordAmongNumbers(word found, isFirstRow bool) error {
	err := atLine(word.line, "%s in column %s is not a number", quote(word.text), quote(c.name)).
		WithNote("the column has a number on line %d", c.firstNumber)
	if isFirstRow {
		return err.WithFix("pass {skipRows: %d} if the line is a heading, {missing: [%s]} to read the cell as NaN, or {categories: [%s]} for a column of words",
			word.line, quote(word.text), quote(c.name))
	}
	return err.WithFix("correct the cell, pass {missing: [%s]} to read it as NaN, or {categories: [%s]} for a column of words",
		quote(word.text), quote(c.name))
}

// holdsAmounts reports whether every word is one number in some dress: $5, 12%, (3), <0.5, tensor(0.5), or
// with the same unit each time. Words such as class1, or 1st and 2nd, are labels.
func (c *column) holdsAmounts() bool {
	if !strings.ContainsFunc(c.words[0].text, unicode.IsDigit) {
		return false
	}
	amount := regexp.MustCompile(`^(?:[\w.]+\()?[^\pL\pN]*\p{Nd}[\p{Nd}.,'\pZ]*(?:[eE][-+]?\d+)?([^\p{Nd}]*)$`)
	var unit string
	for i, word := range c.words {
		match := amount.FindStringSubmatch(word.text)
		if match == nil {
			return false
		}
		letters := strings.TrimFunc(match[1], func(r rune) bool { return !unicode.IsLetter(r) })
		if i > 0 && letters != unit {
			return false
		}
		unit = letters
	}
	return true
}

// checkWords refuses words whose codes would silently stand for something else.
func (c *column) checkWords() error {
	if c.asWords || len(c.words) == 0 {
		return nil
	}
	keep := func(err *fault.Error, cure string) error {
		return err.WithFix("%s, or pass {categories: [%s]} to take the words as they are", cure, quote(c.name))
	}
	if first := c.words[0]; c.holdsAmounts() {
		return keep(atLine(first.line, "%s in column %s is not a plain number", quote(first.text), quote(c.name)),
			"save the column as bare numbers")
	}
	const maxLabels = 100 // more is free text, where near twins are no mistake
	if len(c.words) > maxLabels {
		return nil
	}
	spellings := map[string]found{}
	for _, word := range c.words {
		folded := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(word.text)), ".")
		if other, twin := spellings[folded]; twin && utf8.RuneCountInString(folded) > 1 {
			return keep(atLine(word.line, "%s in column %s would get another code than %s on line %d",
				quote(word.text), quote(c.name), quote(other.text), other.line), "spell them alike")
		}
		spellings[folded] = word
	}
	return nil
}
