package clock

import (
	"maps"
	"slices"

	"frepl/ipu/profile"
)

// delays says what a stretch of program does to the clocks. For each lane that it changes, it gives the lanes that
// that one depends on, and the longest path from each. The new time is the latest of those lanes plus its path.
type delays map[lane]row

type row struct {
	paths []path // in the order of their lanes; rows share them, so they never change
	extra profile.Cycles
}

type path struct {
	from lane
	time profile.Cycles
}

func (d delays) row(l lane) row {
	if r, changed := d[l]; changed {
		return r
	}
	return row{paths: []path{{from: l}}}
}

// longest gathers rows into one, keeping the longest path from each lane.
type longest struct {
	times []profile.Cycles // by lane
	met   []bool
}

func (all *longest) add(r row, time profile.Cycles) {
	time = time.Plus(r.extra)
	for int(r.paths[len(r.paths)-1].from) >= len(all.met) {
		all.times, all.met = append(all.times, profile.Cycles{}), append(all.met, false)
	}
	for _, p := range r.paths {
		if !all.met[p.from] || p.time.Total+time.Total >= all.times[p.from].Total {
			if through := p.time.Plus(time); !all.met[p.from] || compare(through, all.times[p.from]) > 0 {
				all.times[p.from], all.met[p.from] = through, true
			}
		}
	}
}

// take returns the row, and starts another.
func (all *longest) take() (r row) {
	for l, met := range all.met {
		if met {
			r.paths = append(r.paths, path{lane(l), all.times[l]})
		}
	}
	clear(all.met)
	return r
}

// add lengthens the stretch by a move.
func (d delays) add(m *move) {
	r := d.row(m.takes[0])
	if len(m.takes)+len(m.after) > 1 {
		var all longest
		for _, l := range slices.Concat(m.takes, m.after) {
			all.add(d.row(l), profile.Cycles{})
		}
		r = all.take()
	}
	r.extra = r.extra.Plus(m.time)
	for _, l := range m.takes {
		d[l] = r
	}
}

// then is the stretch followed by another.
func (d delays) then(next delays) delays {
	both := maps.Clone(d)
	var all longest
	for l, r := range next {
		for _, p := range r.paths {
			all.add(d.row(p.from), p.time.Plus(r.extra))
		}
		both[l] = all.take()
	}
	return both
}

// repeated is the stretch some times over, found by squaring.
func (d delays) repeated(times int) delays {
	if d.independent() {
		for l, r := range d {
			d[l] = row{paths: []path{{l, r.paths[0].time.Plus(r.extra).Times(times)}}}
		}
		return d
	}
	result := delays{}
	for ; times > 1; times /= 2 {
		if times%2 == 1 {
			result = result.then(d)
		}
		d = d.then(d)
	}
	return result.then(d)
}

// independent reports whether no lane waits for another.
func (d delays) independent() bool {
	for _, r := range d {
		if len(r.paths) > 1 {
			return false
		}
	}
	return true
}

func (d delays) applyTo(times []profile.Cycles) {
	before := slices.Clone(times)
	for l, r := range d {
		for _, p := range r.paths {
			times[l] = later(times[l], before[p.from].Plus(p.time).Plus(r.extra))
		}
	}
}
