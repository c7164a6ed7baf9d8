package viz

import (
	"math"
	"strconv"
	"strings"

	"frepl/viz/text"
	"frepl/viz/units"
)

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

func valueStyle(value float64) text.Style {
	if isFinite(value) {
		return text.Normal
	}
	return text.Bad
}

// ScalarText gives a lone value with all the digits that its dtype has.
func ScalarText(value float64, dtype string) string {
	switch {
	case dtype == "bool":
		return strconv.FormatBool(value != 0)
	case !isFinite(value):
		return units.Number(value)
	case !strings.HasPrefix(dtype, "float") || value == math.Trunc(value) && math.Abs(value) < 1e10:
		return strconv.FormatFloat(value, 'f', 0, 64)
	case dtype == "float16":
		return strconv.FormatFloat(value, 'g', 5, 32)
	case dtype == "float64":
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 32)
}

// formatFor picks the fewest decimals that show the largest of values to about five digits.
func formatFor(values []float64, dtype string) func(float64) string {
	if !strings.HasPrefix(dtype, "float") {
		return func(value float64) string { return ScalarText(value, dtype) }
	}
	largest := 0.0
	for _, value := range values {
		if isFinite(value) {
			largest = max(largest, math.Abs(value))
		}
	}
	verb, most := byte('f'), 4
	switch {
	case largest >= 1e8 || largest > 0 && largest < 1e-3:
		verb, most = 'e', 3
	case largest >= 100:
		most = 2
	case largest < 0.1:
		most = 6
	}
	decimals := 0
	for _, value := range values {
		if !isFinite(value) {
			continue
		}
		digits, _, _ := strings.Cut(strconv.FormatFloat(value, verb, most, 64), "e")
		decimals = max(decimals, most-(len(digits)-len(strings.TrimRight(digits, "0"))))
	}
	return func(value float64) string {
		if !isFinite(value) {
			return units.Number(value)
		}
		shown := strconv.FormatFloat(value, verb, decimals, 64)
		if value != 0 && strings.Trim(shown, "-0.") == "" {
			return strconv.FormatFloat(value, 'e', 0, 64) // a small value must not pass for zero
		}
		return shown
	}
}
