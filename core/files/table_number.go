package files

import (
	"math"
	"strconv"
	"strings"
)

// reading is a cell's value under each decimal mark: 1,234 is 1234 with a point, and 1.234 with a comma.
type reading struct {
	point, comma     float32
	isPoint, isComma bool
}

func (r reading) isNumber() bool { return r.isPoint || r.isComma }

// readNumber reads a trimmed cell. A number too large for float32 comes out infinite.
func readNumber(cell string) reading {
	switch cell {
	case "nan", "NaN", "NAN", "-nan":
		return reading{point: nan, comma: nan, isPoint: true, isComma: true}
	}
	unsigned, sign := strings.TrimPrefix(cell, "+"), float32(1)
	for _, minus := range [...]string{"-", "−"} {
		if rest, found := strings.CutPrefix(cell, minus); found {
			unsigned, sign = rest, -1
		}
	}
	if isInfinity(unsigned) {
		infinity := sign * float32(math.Inf(1))
		return reading{point: infinity, comma: infinity, isPoint: true, isComma: true}
	}
	point, isPoint := readWithMark(unsigned, ".", ",")
	comma, isComma := readWithMark(unsigned, ",", ".")
	return reading{point: sign * point, comma: sign * comma, isPoint: isPoint, isComma: isComma}
}

func isInfinity(unsigned string) bool {
	return strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity")
}

// readWithMark reads digits that may be grouped in threes, then a fraction and an exponent.
func readWithMark(text, mark, otherMark string) (float32, bool) {
	whole := leadingDigits(text)
	rest := text[len(whole):]
	for _, group := range [...]string{otherMark, " ", "\u00a0", "\u202f", "\u2009", "'", "’"} {
		if len(whole) == 0 || len(whole) > 3 || whole[0] == '0' {
			break // a first group has one to three digits, and no leading zero
		}
		for strings.HasPrefix(rest, group) && len(leadingDigits(rest[len(group):])) == 3 {
			rest = rest[len(group)+3:]
		}
		if grouped := text[:len(text)-len(rest)]; grouped != whole {
			whole = strings.ReplaceAll(grouped, group, "")
		}
	}
	if fraction, found := strings.CutPrefix(rest, mark); found {
		whole, rest = whole+".", fraction
	} else if whole == "" {
		return 0, false
	}
	// ParseFloat would also take hexadecimal and underscores.
	if strings.Trim(rest, "0123456789eE+-") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(whole+rest, 32)
	return float32(x), err == nil || math.IsInf(x, 0)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func leadingDigits(text string) string {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n]
}

// readPlain is the fast path for a small integer, or for a number with the table's decimal mark once that is known.
func readPlain(cell string, mark byte) (float32, bool) {
	const exactDigits = 7 // below 2^24
	n, i := 0, 0
	for ; i < len(cell) && isDigit(cell[i]); i++ {
		n = n*10 + int(cell[i]-'0')
	}
	if i == len(cell) && i <= exactDigits {
		return float32(n), i > 0
	}
	for ; i < len(cell); i++ {
		if c := cell[i]; !isDigit(c) && c != mark && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	if mark == ',' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(cell, 32)
	return float32(x), err == nil
}
