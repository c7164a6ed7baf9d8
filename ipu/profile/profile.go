// Package profile holds the plain data that the simulator hands to the views.
//
// Profile is also a stored format: fr.profile() returns it and --profile saves it. Fields may be
// added, but never renamed or removed. The other types answer one question each, on demand.
// Everything describes replica 0. A per-tile slice has Target.Tiles entries.
package profile

// Format is the version of the stored profile.
const Format = 1

// Profile is the memory and the cycles of a graph, and the steps that they come from.
type Profile struct {
	Format    int        `json:"format"`
	Target    Target     `json:"target"`
	Memory    Memory     `json:"memory"`
	Variables []Variable `json:"variables"`
	Cycles    Cycles     `json:"cycles"`
	IPUs      []IPU      `json:"ipus,omitempty"` // absent from the first release's files
	Exchange  Exchange   `json:"exchange"`
	// Throughput is absent until a run has counted samples.
	Throughput *Throughput `json:"throughput,omitempty"`
	Steps      []Step      `json:"steps"`
	Lines      []Line      `json:"lines"`
	Codelets   []Codelet   `json:"codelets,omitempty"`
	// Uncounted is empty if Cycles are those of a whole run.
	Uncounted []Uncounted `json:"uncounted,omitempty"`
}

// Uncounted is a place where cycles are left out, or are guessed for want of data.
type Uncounted struct {
	Source string `json:"source"`
	Reason string `json:"reason"`
}

// StepCycles adds up the steps, as if no two ran at the same time.
func (p *Profile) StepCycles() (cycles int) {
	for i := range p.Steps {
		cycles += p.Steps[i].Cycles
	}
	return cycles
}

// Line is the code at a source that the profile names.
type Line struct {
	Source string `json:"source"`
	Code   string `json:"code"`
}

// Sources lists the lines that the variables and the steps name, with repeats.
func (p *Profile) Sources() []string {
	var sources []string
	for _, v := range p.Variables {
		sources = append(sources, v.Source, v.LayoutSource)
	}
	for _, s := range p.Steps {
		sources = append(sources, s.Source)
	}
	return sources
}

// Target is the simulated machine. Tiles counts one replica's, which may span several IPUs.
type Target struct {
	Name                  string  `json:"name"`
	Tiles                 int     `json:"tiles"`
	TilesPerIPU           int     `json:"tilesPerIpu"`
	IPUs                  int     `json:"ipus"`
	Replicas              int     `json:"replicas"`
	BytesPerTile          int     `json:"bytesPerTile"`
	Workers               int     `json:"workers"`
	ClockHz               float64 `json:"clockHz"`
	ExchangeBytesPerCycle int     `json:"exchangeBytesPerCycle"`
}

// Memory is bytes per tile. It is an estimate, which may be high or low.
type Memory struct {
	Fits       bool       `json:"fits"`
	Peak       []int      `json:"peak"`
	AlwaysLive []int      `json:"alwaysLive"`
	Categories Categories `json:"categories"`
	// Allocated is what the allocator needs, gaps included: its highest address. Fits follows it.
	// Older profiles lack it, so views ask Needed.
	Allocated []int `json:"allocated"`
}

// Categories add up to the peak. All but Temporaries are always live.
type Categories struct {
	Variables    []int `json:"variables"`
	Constants    []int `json:"constants"`
	Temporaries  []int `json:"temporaries"`
	Code         []int `json:"code"`
	VertexState  []int `json:"vertexState"`
	ExchangeCode []int `json:"exchangeCode"`
	Stack        []int `json:"stack"`
}

// Variable is a tensor that the user declared. Without a layout it has no bytes and no tiles.
type Variable struct {
	Name         string `json:"name"`
	Source       string `json:"source"`
	Bytes        int    `json:"bytes"`
	Tiles        int    `json:"tiles"`
	Shape        []int  `json:"shape"`
	DType        string `json:"dtype"`
	Layout       string `json:"layout"`       // such as "linear" or "matMul right operand"; empty for none yet
	LayoutSource string `json:"layoutSource"` // the line that chose the layout
}

// Cycles is the elapsed time of everything run so far. The five kinds are those of the critical path,
// and add up to Total. Where IPUs work at the same time, the steps add up to more.
type Cycles struct {
	Total    int `json:"total"`
	Compute  int `json:"compute"`
	Exchange int `json:"exchange"`
	Sync     int `json:"sync"`
	Link     int `json:"link"`
	Host     int `json:"host"`
}

// Add counts more cycles of one kind.
func (c *Cycles) Add(kind Kind, cycles int) {
	c.Total += cycles
	switch kind {
	case KindCompute:
		c.Compute += cycles
	case KindExchange:
		c.Exchange += cycles
	case KindSync:
		c.Sync += cycles
	case KindLink:
		c.Link += cycles
	case KindHost:
		c.Host += cycles
	}
}

// Exchange is the traffic between tiles so far, counted at the receiver.
type Exchange struct {
	Bytes int `json:"bytes"`
}

// Kind is what a step's cycles are spent on.
type Kind string

// The kinds of step.
const (
	KindCompute  Kind = "compute"
	KindExchange Kind = "exchange"
	KindSync     Kind = "sync"
	KindLink     Kind = "link"
	KindHost     Kind = "host"
)

// Step is one step of a program. Cycles, Flops and Bytes are over all its Count runs.
type Step struct {
	Kind     Kind     `json:"kind"`
	Name     string   `json:"name"`  // scope, op and stage: "head/logSoftmax/max"
	Op       string   `json:"op"`    // the call that made it; gradients' steps have the forward op's name
	Scope    string   `json:"scope"` // "encoder/layer1"
	Source   string   `json:"source"`
	Codelets []string `json:"codelets"`
	Count    int      `json:"count"`
	Cycles   int      `json:"cycles"`
	Flops    int      `json:"flops"`
	Bytes    int      `json:"bytes"` // received
	Tiles    int      `json:"tiles"` // that take part
	Backward bool     `json:"backward"`
}
