package allocator

// stretches cuts a program wherever a block's life has begun or ended, and knows which list each stretch has.
type stretches struct {
	starts positionSet
	from   map[int]*stretch // by its first position
	lists  []listUse
}

type stretch struct {
	list int32
	next *stretch
}

type listUse struct {
	stretches int   // that have it
	met       int   // of those, by the block in hand
	becomes   int32 // for the ones that are met
}

func newStretches(positions int) *stretches {
	s := &stretches{starts: newPositionSet(positions + 1), from: map[int]*stretch{0: {}}, lists: []listUse{{stretches: 1}}}
	s.starts.add(0)
	return s
}

// cutAt gives the stretch that begins at a position.
func (s *stretches) cutAt(position int) *stretch {
	if start := s.starts.atOrBefore(position); start != position {
		earlier := s.from[start]
		later := *earlier
		earlier.next, s.from[position] = &later, &later
		s.starts.add(position)
		s.lists[later.list].stretches++
	}
	return s.from[position]
}

// add takes in a block's lives, and says what becomes of each list that they meet.
func (s *stretches) add(lives []Life) (updates []update) {
	var met []*stretch
	for _, life := range lives {
		for at, end := s.cutAt(life.First), s.cutAt(life.Last+1); at != end; at = at.next {
			met = append(met, at)
			if s.lists[at.list].met++; s.lists[at.list].met == 1 {
				updates = append(updates, update{at.list, at.list})
			}
		}
	}
	for i, u := range updates {
		use := s.lists[u.from]
		if use.met < use.stretches {
			updates[i].to = int32(len(s.lists))
			s.lists = append(s.lists, listUse{stretches: use.met})
			use.stretches -= use.met
		}
		s.lists[u.from] = listUse{stretches: use.stretches, becomes: updates[i].to}
	}
	for _, at := range met {
		at.list = s.lists[at.list].becomes
	}
	return updates
}
