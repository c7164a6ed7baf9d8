package profile

// IPU is the cycles for which one IPU took part in steps, and the rest, in which it waited or had nothing to do.
type IPU struct {
	Busy int `json:"busy"`
	Idle int `json:"idle"`
	// Stages names the stages of pipelines that it runs.
	Stages []string `json:"stages,omitempty"`
	// Borrows names a tensor that one of them fetches from another IPU for each micro batch.
	Borrows string `json:"borrows,omitempty"`
}

// Lane is what one IPU has done over time.
type Lane struct {
	IPU
	// Samples are in order, and the last is the present. Between two, the work is taken to be spread evenly.
	Samples []Sample
	// Background is the cycles of its transfers that ran beside its other work.
	Background int
}

// Sample is an IPU's busy cycles up to a time.
type Sample struct {
	Time int
	Busy Cycles
}

// TileSpan is the tiles from Begin up to, but without, End.
type TileSpan struct{ Begin, End int }

// Slice is the time that one IPU spent in one phase of a Run.
type Slice struct {
	IPU           int
	Background    bool
	Phase         int // indexes Run.Phases
	Start, Cycles int // it starts no earlier than the end of the lane's last
}

// Plus is the sum of two times.
func (c Cycles) Plus(d Cycles) Cycles {
	return Cycles{
		Total: c.Total + d.Total, Compute: c.Compute + d.Compute, Exchange: c.Exchange + d.Exchange,
		Sync: c.Sync + d.Sync, Link: c.Link + d.Link, Host: c.Host + d.Host,
	}
}

// Times is so many times as long.
func (c Cycles) Times(n int) Cycles {
	return Cycles{
		Total: n * c.Total, Compute: n * c.Compute, Exchange: n * c.Exchange,
		Sync: n * c.Sync, Link: n * c.Link, Host: n * c.Host,
	}
}
