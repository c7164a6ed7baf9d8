package viz

import (
	"math"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// mostRead bounds the time that looking takes: a broadcast view can have far more elements than
// the host has memory.
const mostRead = 1 << 27

// statistics sums up a tensor's values. The range and the mean are of the finite ones.
type statistics struct {
	count, read            int
	finite, nans, infinite int
	least, most, mean      float64
}

func statisticsOf(t profile.Tensor) statistics {
	s := statistics{count: elements(t.Shape), least: math.Inf(1), most: math.Inf(-1)}
	s.read = min(s.count, mostRead)
	sum := 0.0
	for i := range s.read {
		switch value := t.At(i); {
		case isFinite(value):
			sum += value
			if value < s.least {
				s.least = value
			}
			if value > s.most {
				s.most = value
			}
		case math.IsNaN(value):
			s.nans++
		default:
			s.infinite++
		}
	}
	s.finite = s.read - s.nans - s.infinite
	s.mean = sum / float64(s.finite)
	return s
}

// position is where a finite value lies in the range, from 0 to 1.
func (s statistics) position(value float64) float64 {
	if s.most <= s.least {
		return 0.5
	}
	return (value/2 - s.least/2) / (s.most/2 - s.least/2)
}

// bucket is which of n equal parts of the range holds a finite value.
func (s statistics) bucket(value float64, n int) int {
	return min(max(int(s.position(value)*float64(n)), 0), n-1)
}

func (s statistics) phrases(dtype string) []text.Line {
	var phrases []text.Line
	switch {
	case s.finite == 0:
	case dtype == "bool":
		phrases = append(phrases, text.Dim.Linef("%s true", units.Exact(int(math.Round(s.mean*float64(s.finite))))))
	default:
		phrases = append(phrases, text.Dim.Linef("range %s to %s", units.Number(s.least), units.Number(s.most)),
			text.Dim.Line("mean "+units.Number(s.mean)))
	}
	if s.nans > 0 {
		phrases = append(phrases, text.Bad.Line(units.Exact(s.nans)+" NaN"))
	}
	if s.infinite > 0 {
		phrases = append(phrases, text.Bad.Line(units.Exact(s.infinite)+" infinite"))
	}
	if s.read < s.count {
		phrases = append(phrases, text.Warning.Linef("of the first %s elements", units.Brief(s.read)))
	}
	return phrases
}
