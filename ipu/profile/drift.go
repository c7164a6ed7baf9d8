package profile

// Drift is where a run with narrow floats left the same run in float32.
type Drift struct {
	Steps      int         // that were compared
	Departures []Departure // in the order in which they first happened, one for each superstep
	Worst      float64     // the largest error of any result that stayed within its tolerance
	// Final is the error of the tensor that was asked about, as it is now. It is nil if none was.
	Final *float64
}

// DriftKind is how a result left its float32 twin.
type DriftKind int

// The kinds of drift.
const (
	Overflow   DriftKind = iota // it is too large for its type
	Underflow                   // it is too small, so it lost its digits or became zero
	Rounding                    // its digits are too few
	LostUpdate                  // a change to a variable was mostly rounded away
	LostNumber                  // a number in the code is zero in the type
)

// Departure is the first run of a superstep whose result was too far from its twin.
type Departure struct {
	Place
	Kind  DriftKind
	Run   int // from 1
	DType string
	// Error is the size of the difference over that of the twin, both as root mean squares. It is infinite if an
	// element is not finite and its twin is.
	Error, Tolerance float64
	Affected, Count  int // elements: of the kind, and in all

	// The element that shows it best.
	Shape        []int
	Position     int
	Narrow, Wide float64

	Limit          float64 // the type's largest value for an overflow, and its smallest normal one for an underflow
	Largest        float64 // magnitude among the twin's finite elements
	NarrowPartials bool    // the step adds up in the narrow type
	// ShowsAt is where an underflow that looked harmless made a result go wrong, if that is a later step.
	ShowsAt *Place
}
