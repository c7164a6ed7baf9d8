package ipu

import (
	"slices"
	"strings"
	"testing"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

func newMachine(t *testing.T, tiles int, o Options) (*Graph, *Device) {
	t.Helper()
	target, err := NewTarget("mk2", tiles, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	g := NewGraph(target)
	o.MaxBytes, o.Signals = 1<<30, &Signals{}
	return g, NewDevice(g, 0, o)
}

// sumOnEachTile has four vertices. Each adds up all 100 words of in, which lie on tile 0, into its own word of out.
func sumOnEachTile(g *Graph, d *Device) (cs *ComputeSet, out View) {
	in, sums := g.AddVariable("in", dtype.Uint32, 100, Persistent), g.AddVariable("out", dtype.Uint32, 4, Temporary)
	g.Place(in, layout.OneTile(100, 0), "test")
	g.Place(sums, layout.Linear(4, 1, 0, g.Target.AllTiles()), "test")
	d.Adopt(in, slices.Repeat([]uint32{3}, 100))
	all, out := ViewOf(in, []int{100}), ViewOf(sums, []int{4})
	return &ComputeSet{
		Codelets: []Codelet{{Name: "Sum"}}, Reads: []View{all}, Writes: []View{out}, Count: 4,
		Vertex: func(tile int) Vertex {
			return Vertex{Tile: tile, In: []View{all}, Out: []View{out.Slice(0, tile, tile+1)}, Cycles: 1000 + tile, Run: func(c *VertexCall) {
				for _, word := range c.In[0] {
					c.Out[0][0] += word
				}
			}}
		},
	}, out
}

func TestAHandMadeProgramRunsAndIsCounted(t *testing.T) {
	g, d := newMachine(t, 4, Options{Checked: true})
	cs, out := sumOnEachTile(g, d)
	g.Append(g.Repeat(5, g.Execute(cs)))
	d.RunMain()
	if got := d.Load(out, 0); !slices.Equal(got, []uint32{300, 300, 300, 300}) {
		t.Errorf("the sums are %v", got)
	}
	// One multicast of 400 bytes takes 100 cycles, after the path's 60. The slowest vertex sets the compute.
	p, want := g.Profile(), profile.Cycles{Sync: 5 * 150, Exchange: 5 * 160, Compute: 5 * 1003, Total: 5 * 1313}
	if p.Cycles != want || p.Exchange.Bytes != 5*3*400 {
		t.Errorf("got %+v and %d bytes, want %+v and %d", p.Cycles, p.Exchange.Bytes, want, 5*3*400)
	}
	if c := p.Memory.Categories; !slices.Equal(c.Variables, []int{400, 0, 0, 0}) || !slices.Equal(c.Temporaries, []int{4, 404, 404, 404}) {
		t.Errorf("variables take %v, and temporaries %v", c.Variables, c.Temporaries)
	}
}

func TestCheckedModeCatchesFiguresThatAreNotWhatMoves(t *testing.T) {
	for want, spoil := range map[string]func(*Step){
		"tile 2 receives inputs of 400 bytes, but its figures say 396": func(s *Step) { s.Cost.Phases[1].Received.Add(2, -4) },
		"tile 0 sends inputs of 400 bytes":                             func(s *Step) { s.Cost.Phases[1].Sent.Add(0, 400) },
		"tile 3 needs buffers of 400 bytes":                            func(s *Step) { s.Cost.Buffers = s.Cost.Buffers.Plus(layout.Vector{First: 3, Values: []int{-1}}) },
		"in, which the step does not declare":                          func(s *Step) { s.Uses = s.Uses[1:] },
	} {
		g, d := newMachine(t, 4, Options{Checked: true})
		cs, _ := sumOnEachTile(g, d)
		p := g.Execute(cs)
		spoil(p.Step)
		if err := fault.Catch(func() { d.Run(p) }); err == nil || !strings.Contains(err.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWithoutDataNestedLoopsAreMultiplied(t *testing.T) {
	g, d := newMachine(t, 4, Options{NoRun: true})
	sync := g.Sync(false)
	d.Run(g.Repeat(1e6, g.Repeat(1e6, sync)))
	if sync.Step.Runs != 1e12 {
		t.Errorf("it ran %d times", sync.Step.Runs)
	}
}

// The expected outputs were computed apart from this code, from the generator's published definition.
func TestGeneratorIsTheChips(t *testing.T) {
	g := Generator{A: 0x0123456789abcdef, B: 0xfedcba9876543211}
	for _, want := range []uint64{0xfffffffffffffff8, 0xf77c0982a3a0a994, 0x935d5b7bcf804805} {
		if got := g.Next(); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}
