package fault

import (
	"math"
	"strconv"
)

// number is a float64 that %v writes as JavaScript does, so that users find in a message what they typed.
type number float64

func (n number) String() string {
	x, notation := float64(n), byte('f')
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case size >= 1e21 || size < 1e-6 && size > 0:
		notation = 'e'
	}
	return strconv.FormatFloat(x, notation, -1, 64)
}

func spellNumbers(args []any) {
	for i, arg := range args {
		if x, isFloat := arg.(float64); isFloat {
			args[i] = number(x)
		}
	}
}
