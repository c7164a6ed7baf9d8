package graph

import "slices"

// ReplicasThatDiffer lists those on which t is not, bit for bit, what it is on replica 0.
func (t *Tensor) ReplicasThatDiffer() (replicas []int) {
	g := t.RequireLive()
	if g.Target.Replicas == 1 || t.WhyUnavailable(0) != nil {
		return nil
	}
	first := g.Device.Load(t.View, 0)
	for replica := 1; replica < g.Target.Replicas; replica++ {
		if t.WhyUnavailable(replica) != nil || !slices.Equal(first, g.Device.Load(t.View, replica)) {
			replicas = append(replicas, replica)
		}
	}
	return replicas
}
