package codelet

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/native"
	"frepl/jsbind/codelet/realm"
)

// A task is a vertex, and how far it has come.
type task struct {
	*api.Vertex
	*engines
	job     *native.Job
	outcome native.Outcome
}

type run struct {
	*api.Batch
	realm *realm.Realm
	tasks []task
	next  int // all before it are done, and have printed
}

// Run is api.Codelet's Run.
func Run(batch api.Batch) (failed *api.Vertex, cause *fault.Error) {
	if len(batch.Vertices) == 0 {
		return nil, nil
	}
	r, used := &run{Batch: &batch, tasks: make([]task, len(batch.Vertices))}, map[*engines]bool{}
	for i, v := range batch.Vertices {
		r.tasks[i] = task{Vertex: v, engines: enginesOf(v)}
		r.realm, used[r.tasks[i].engines] = r.tasks[i].realm, true
	}
	defer func() {
		for e := range used {
			e.compiler.EndRun()
			e.interpreter.EndRun()
		}
	}()
	cause = r.realm.Catch(r.runAll)
	if cause == nil {
		return nil, nil
	}
	for _, v := range slices.Backward(batch.Vertices) {
		v.Memory.Rewind() // or the draws would depend on how far the other threads had come
	}
	if cause.At.File == "" {
		_ = r.realm.Catch(func() { cause.At = r.tasks[r.next].place() })
	}
	return batch.Vertices[r.next], cause
}

// runAll settles the vertices in order, so that they print, and fail, as if they had run one after the other.
func (r *run) runAll() {
	r.prepare()
	for r.next < len(r.tasks) {
		t := &r.tasks[r.next]
		if t.outcome.Status == native.Stopped {
			r.runCompiled()
		}
		for _, line := range t.outcome.Lines {
			line.Print(r.realm)
		}
		switch t.outcome.Status {
		case native.Failed:
			t.outcome.Fault.Throw()
		case native.Again:
			t.compiler.Learn(t.outcome)
			r.prepare()
			continue
		case native.Interpret, native.Stopped: // goja throws the interruption that stopped it
			t.interpreter.Run(t.Vertex, t.paramsOf(t.Vertex), r.Batch)
			t.Result.Interpreted = t.outcome.Reason
		}
		t.Result.Cycles += cost.VertexStart
		t.outcome.Lines = nil
		r.next++
	}
}

// prepare gets compiled code for the vertices that still need it.
func (r *run) prepare() {
	for i := r.next; i < len(r.tasks); i++ {
		t := &r.tasks[i]
		if t.outcome.Status != native.Stopped && t.outcome.Status != native.Again {
			continue
		}
		var reason string
		t.job, reason = t.compiler.Prepare(t.paramsOf(t.Vertex))
		if t.job == nil {
			t.outcome = native.Outcome{Status: native.Interpret, Reason: reason}
		} else {
			t.outcome = native.Outcome{}
		}
	}
}

// worthThreads is how long a batch runs on one thread. Most are over before another could have started.
const worthThreads = 100 * time.Microsecond

// A crew is the threads that run compiled vertices. Each takes a tile at a time, since a tile's vertices share
// its random state. They stop at the first vertex that does not finish, because what comes of that may end the run.
type crew struct {
	*run
	mutex     sync.Mutex
	unclaimed int
	firstOpen atomic.Int64 // the first vertex that did not finish
	bug       atomic.Pointer[any]
}

func (r *run) runCompiled() {
	c := &crew{run: r, unclaimed: r.next}
	c.firstOpen.Store(int64(len(r.tasks)))
	var helpers sync.WaitGroup
	start, alone := time.Now(), true
	c.work(func() {
		if alone && time.Since(start) > worthThreads {
			alone = false
			for range min(r.Threads, len(r.tasks)-r.next) - 1 {
				helpers.Go(func() { c.work(func() {}) })
			}
		}
	})
	helpers.Wait()
	if bug := c.bug.Load(); bug != nil {
		panic(*bug)
	}
}

// work calls meanwhile now and then.
func (c *crew) work(meanwhile func()) {
	defer func() {
		if bug := recover(); bug != nil {
			c.bug.Store(&bug)
			c.stopAfter(-1)
		}
	}()
	for begin, end := c.claim(); begin < end; begin, end = c.claim() {
		for i := begin; i < end; i++ {
			stop := func() bool {
				meanwhile()
				return int64(i) > c.firstOpen.Load() || c.realm.Stopping()
			}
			t := &c.tasks[i]
			if t.outcome.Status == native.Stopped && !stop() {
				t.outcome = t.job.Run(&t.definition, t.Vertex, c.Batch, stop)
				if t.outcome.Status != native.Done {
					t.Memory.Rewind()
				}
			}
			if t.outcome.Status != native.Done {
				c.stopAfter(i)
				return
			}
		}
	}
}

// claim gives the vertices of the next tile.
func (c *crew) claim() (begin, end int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	begin = c.unclaimed
	for c.unclaimed < len(c.tasks) && c.tasks[c.unclaimed].Tile == c.tasks[begin].Tile {
		c.unclaimed++
	}
	return begin, c.unclaimed
}

func (c *crew) stopAfter(vertex int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.firstOpen.Store(min(c.firstOpen.Load(), int64(vertex)))
}
