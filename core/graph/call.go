package graph

import (
	"frepl/internal/fault"
	"frepl/ipu/device"
	"frepl/ipu/origin"
)

// Call is one call from JavaScript. It remembers enough to take back what the call adds.
type Call struct {
	g                    *Graph
	origin               origin.Origin
	token                *CallToken
	mark                 device.Mark
	body                 *Body
	bodySteps, mainSteps int
}

// BeginCall stamps what is added from now on with a source place and an op's name.
func (g *Graph) BeginCall(at fault.Source, op string) Call {
	c := Call{
		g: g, origin: g.Origin, token: g.token, mark: g.Device.Mark(),
		body: g.OpenBody, bodySteps: len(g.OpenBody.Steps), mainSteps: len(g.Main.Children),
	}
	g.calls++
	g.Origin = origin.Origin{Source: at, Scope: g.Origin.Scope, Op: op, Call: g.calls, Recomputed: g.Origin.Recomputed}
	g.token = nil
	return c
}

// AddedToMain reports whether main has grown since the call began.
func (c *Call) AddedToMain() bool { return len(c.g.Main.Children) > c.mainSteps }

// End finishes the call, and keeps or takes back all that it added.
func (c *Call) End(keep bool) {
	c.g.Origin, c.g.token = c.origin, c.token
	if !keep {
		c.g.Device.Truncate(c.mark)
		c.body.Steps = c.body.Steps[:c.bodySteps]
	}
}

// CallToken is shared by the objects that one call creates. Undoing the call invalidates it, so later use is an error.
type CallToken struct {
	Graph  *Graph
	undone bool
}

// Token is the present call's token.
func (g *Graph) Token() *CallToken {
	if g.token == nil {
		token := &CallToken{Graph: g}
		g.token = token
		g.OnUndo(func() { token.undone = true })
	}
	return g.token
}

// Require returns the object's graph. It fails if a reset or an undo has removed the object.
func (c *CallToken) Require(what string) *Graph {
	switch {
	case c.Graph != c.Graph.Session.Live:
		fault.New("this %s is from before the last reset", what).WithFix("make it again in the new graph").Throw()
	case c.undone:
		fault.New("this %s was made by a cell or call that was undone", what).WithFix("make it again").Throw()
	}
	return c.Graph
}
