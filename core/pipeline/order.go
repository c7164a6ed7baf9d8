package pipeline

import (
	"frepl/core/random"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// Stages work on different micro batches at once. That gives the values of doing the micro batches one after
// another only if no stage changes what another uses.

// sharedThing is a variable, or a stream or buffer.
type sharedThing struct {
	variable *views.Variable
	peer     key.Key
}

// access is the first use of a shared thing, or the first change if there is one.
type access struct {
	stage   *stage
	step    *ipu.Step
	name    string
	changes bool
}

func (b *builder) requireOrderKept() {
	earlier := map[sharedThing]access{}
	for _, s := range b.stages {
		s.eachAccess(func(thing sharedThing, now access) {
			before, used := earlier[thing]
			if used && before.stage != s && (before.changes || now.changes) {
				fault.New("%s and %s both use %s, and it changes; they work on different micro batches at once, "+
					"so the order would be lost",
					before.stage.name(), s.name(), now.name).
					WithNote("it is used at %s and at %s", before.step.Origin.Source, now.step.Origin.Source).
					WithFix("use it in one stage, and return what the later ones need").Throw()
			}
			if !used || now.changes {
				earlier[thing] = now
			}
		})
	}
}

func (s *stage) eachAccess(visit func(sharedThing, access)) {
	private := map[*views.Variable]bool{}
	random.States(s.g).EachVariable(func(v *views.Variable) { private[v] = true })
	each := func(step *ipu.Step) {
		for _, u := range step.Uses {
			if v := u.Variable; !private[v] && !s.madeInPipeline(v) && !s.g.IsScratch(v) {
				visit(sharedThing{variable: v}, access{s, step, v.Name, u.Write})
			}
		}
		if host, ok := step.Action.(*ipu.HostStep); ok && host.Type == ipu.Copy {
			readsBuffer := host.Port == nil && len(host.Writes) > 0
			visit(sharedThing{peer: host.Peer}, access{s, step, `"` + host.Label + `"`, !readsBuffer})
		}
	}
	for _, programs := range [][]*ipu.Program{s.staging.Reads, s.steps, s.staging.Writes} {
		for _, p := range programs {
			p.EachStep(each)
		}
	}
}

func (b *builder) madeInPipeline(v *views.Variable) bool {
	return v.Class == views.Temporary && v.ID > b.since
}

// outerWrites maps each variable from outside that the stage changes to a step that does.
func (s *stage) outerWrites() map[*views.Variable]*ipu.Step {
	writes := map[*views.Variable]*ipu.Step{}
	s.eachAccess(func(thing sharedThing, a access) {
		if thing.variable != nil && a.changes {
			writes[thing.variable] = a.step
		}
	})
	return writes
}
