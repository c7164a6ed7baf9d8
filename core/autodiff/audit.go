package autodiff

import (
	"fmt"

	"frepl/ipu"
	"frepl/ipu/views"
)

// RequireOnlyReads panics if the steps of a gradient read a value of the forward pass that the route's Reads
// does not list. A loop or a function has by then overwritten such a value, so the gradient would be wrong.
// forward tells the forward pass's own temporaries.
func (r *Route) RequireOnlyReads(gradient []*ipu.Program, forward func(*views.Variable) bool) {
	there := map[*views.Variable]bool{}
	for _, v := range r.Reads {
		there[v] = true
	}
	for _, p := range gradient {
		p.EachStep(func(s *ipu.Step) {
			for _, u := range s.Uses {
				if u.Read && forward(u.Variable) && !there[u.Variable] {
					panic(fmt.Sprintf("the gradient of %s reads %s without listing it in Derive",
						s.Origin.Op, u.Variable.Name))
				}
				there[u.Variable] = there[u.Variable] || u.Write
			}
		})
	}
}
