// Package units writes figures for people to read: bytes, counts, shares and times.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Bytes gives a size to three digits: "12.3 KiB".
func Bytes(bytes int) string {
	if bytes < 1024 {
		return strconv.Itoa(bytes) + " B"
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

// RoundBytes is Bytes for a sentence, where nothing needs to line up: "4 GiB", not "4.00 GiB".
func RoundBytes(bytes int) string {
	return strings.NewReplacer(".00 ", " ", ".0 ", " ").Replace(Bytes(bytes))
}

// Exact gives every digit: "1,472".
func Exact(n int) string { return humanize.Comma(int64(n)) }

// Brief is exact up to five digits, and then rounds: "123k", "1.23M".
func Brief(n int) string {
	if n < 100_000 {
		return Exact(n)
	}
	// Rounding comes first, so that 999,999 is "1M" and not "1e+03k".
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(n), 'g', 3, 64), 64)
	value, prefix := humanize.ComputeSI(rounded)
	return strconv.FormatFloat(value, 'g', 3, 64) + prefix
}

// Count gives a number with its noun: "1 tile", "1,472 tiles".
func Count(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

// Signed gives a difference in the units of format.
func Signed(difference int, format func(int) string) string {
	if difference < 0 {
		return "-" + format(-difference)
	}
	return "+" + format(difference)
}

// Percent gives a share. It never rounds a part to nothing or to the whole.
func Percent(part, whole int) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case share < 0.1:
		return "<0.1%"
	case share < 9.95:
		return fmt.Sprintf("%.1f%%", share)
	case part < whole && share >= 99.5:
		return ">99%"
	case part > whole && share <= 100.5:
		return ">100%"
	}
	return Exact(int(math.Round(share))) + "%"
}

// Duration is the time that cycles take on the device.
func Duration(cycles int, clockHz float64) string {
	if clockHz <= 0 {
		return ""
	}
	value, prefix := humanize.ComputeSI(float64(cycles) / clockHz)
	return humanize.Ftoa(math.Round(value*100)/100) + " " + prefix + "s"
}

// Number gives a value to four digits, with JavaScript's names for those that are not finite.
func Number(value float64) string {
	magnitude := math.Abs(value)
	switch {
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	case value == math.Trunc(value) && magnitude < 1e10, magnitude >= 1e3 && magnitude < 1e7:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}

// Shape gives a shape or an index as JavaScript writes it: "[2, 3]".
func Shape(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }

// Rate gives samples a second, to three digits or more: "12.3", "16,391".
func Rate(perSecond float64) string {
	if perSecond >= 100 {
		return humanize.Commaf(math.Round(perSecond))
	}
	return strconv.FormatFloat(perSecond, 'g', 3, 64)
}
