package fit

// variations lists the shapes that have some settings and number of stages, with each choice of the other options.
// The plainest come first, and win a tie. choosesLast says that the last stage can be left out of recomputation.
func (c *chain) variations(base Settings, stages int, choosesLast bool) []shape {
	shapes := []shape{{Settings: base, stages: stages}}
	vary := func(changes ...func(*shape)) {
		for _, plain := range shapes {
			for _, change := range changes {
				changed := plain
				change(&changed)
				shapes = append(shapes, changed)
			}
		}
	}
	// A tied weight that is not kept on one IPU crosses the links for every micro batch.
	shapes[0].wraps = stages > 1 && c.tail >= stages
	if c.trains && c.statePerWeight > 0 {
		shapes[0].State = "chip"
		remote := func(s *shape) { s.State, s.Sharded = "remote", base.Replicas > 1 }
		if base.Replicas > 1 {
			vary(func(s *shape) { s.Sharded = true }, remote)
		} else {
			vary(remote)
		}
	}
	if c.trains && len(c.blocks) > 1 {
		everywhere := func(s *shape) { s.Recompute, s.RecomputeLast = true, true }
		if choosesLast && stages > 1 {
			vary(func(s *shape) { s.Recompute = true }, everywhere)
		} else {
			vary(everywhere)
		}
	}
	if shapes[0].wraps && !c.tieDominates() {
		vary(func(s *shape) { s.wraps = false })
	}
	if c.streamsMuch() {
		vary(func(s *shape) { s.OverlapIO = true })
	}
	return shapes
}

// tieDominates reports whether sending the tail its tied weights would cost more than a little of its own work.
func (c *chain) tieDominates() bool {
	bytes, tail := 0, c.blocks[c.tail]
	for _, w := range tail.tied {
		bytes += w.Bytes
	}
	return 10*bytes/linkBytesPerCycle > tail.probes[1].Cycles
}

// streamsMuch reports whether hiding the host's transfers could pay for the tiles that it takes.
func (c *chain) streamsMuch() bool {
	compute, host := 0, 0
	for _, b := range c.blocks {
		compute += b.probes[1].Cycles
		host += b.probes[1].HostCycles
	}
	return c.chip.TilesPerIPU > 2*ioTiles && host*c.chip.TilesPerIPU > compute*ioTiles/2
}
