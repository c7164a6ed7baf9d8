package fusion_test

import (
	"testing"

	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/fusion"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

func TestAFusedResultThatNothingElseReadsIsNeverStored(t *testing.T) {
	const n = 5000 // more than two pieces
	g := iputest.NewGraph(t, 1, 1)
	d := iputest.NewDevice(g, device.Options{Pool: kernel.NewPool(1)})
	in, out := iputest.Words(g, "in", n, 0, views.Persistent), iputest.Words(g, "out", n, 0, views.Persistent)
	since := g.LastVariable()
	between := iputest.Words(g, "between", n, 0, views.Temporary)
	addIndex := func(from, to views.View) *ipu.Program {
		cs := iputest.Sum(from, to, 0, 1)
		cs.Pieces = &ipu.Piecewise{Units: n, In: []ipu.Operand{{View: from}}, Out: []views.View{to}, Run: func(p *ipu.Piece) {
			for i, word := range p.In[0] {
				p.Out[0][i] = word + uint32(p.Begin+i)
			}
		}}
		return g.Execute(cs)
	}
	body := g.Body("", []*ipu.Program{addIndex(in, between), addIndex(between, out)}, since)
	plan := fusion.PlanBody(body)[0]
	fusion.NewRunner(d.Pool).Run(plan, d.NewFrame(), 1, 1)
	for i, word := range d.Load(out, 0) {
		if word != uint32(2*i) {
			t.Fatalf("element %d is %d", i, word)
		}
	}
	if d.HasData(between.Variable(), 0) {
		t.Error("the result between the steps was stored")
	}
}
