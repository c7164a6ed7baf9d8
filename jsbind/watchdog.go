package jsbind

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/pbnjay/memory"

	"frepl/internal/fault"
	"frepl/viz/units"
)

const (
	watchInterval = 10 * time.Millisecond
	// maxStacks is the last size that a goroutine's stack can have. Go ends the process when that is full.
	maxStacks = 512 << 20
)

// Measures of Go's heap, garbage included. Tensors and typed arrays hold no pointers, so the second
// is close to what JavaScript's own objects take.
const (
	wholeHeap   = "/memory/classes/heap/objects:bytes"
	pointerHeap = "/gc/scan/heap:bytes"
	liveHeap    = "/gc/heap/live:bytes" // as of the last collection
	stacks      = "/memory/classes/heap/stacks:bytes"
)

func measure(metric string) int {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// A budget limits one measure of the heap.
type budget struct {
	metric string
	stated int
	// limit leaves a little room above a heap that was already full, so that a cell can still free it.
	// collectAt is the size at which it is worth collecting the garbage to find out.
	limit, collectAt int
}

func budgets(maxMemory int) []budget {
	all := []budget{{metric: wholeHeap, stated: maxMemory}}
	if maxMemory == 0 {
		machine := int(min(memory.TotalMemory()/4*3, math.MaxInt))
		all = []budget{{metric: pointerHeap, stated: defaultMaxMemory}}
		if machine > 0 {
			all = append(all, budget{metric: wholeHeap, stated: machine})
		}
	}
	for i, b := range all {
		all[i].limit = max(b.stated, min(measure(b.metric), measure(liveHeap))+b.stated/16)
		all[i].collectAt = all[i].limit
	}
	return all
}

func (b *budget) exceeded() *fault.Error {
	if measure(b.metric) <= b.collectAt {
		return nil
	}
	runtime.GC()
	used := min(measure(b.metric), measure(liveHeap))
	if used <= b.limit {
		b.collectAt = max(b.limit, used+b.stated/4)
		return nil
	}
	return fault.New("out of memory: the session holds %s, and the limit is %s",
		units.RoundBytes(used), units.RoundBytes(b.stated)).WithFix(cureMemory)
}

// A watchdog ends a cell whose heap outgrows a budget. A cell that is quick costs it one timer.
type watchdog struct {
	r       *Runtime
	budgets []budget

	mutex sync.Mutex
	timer *time.Timer
	done  bool
	fired *budget
	// giveUpAt is the size of the heap at which a cell that was told to end has shown that it will not.
	giveUpAt int
}

// watchHeap watches until stop is called.
func (r *Runtime) watchHeap() (stop func()) {
	w := &watchdog{r: r}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.timer = time.AfterFunc(watchInterval, w.look)
	return w.stop
}

func (w *watchdog) look() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.done {
		return
	}
	if w.budgets == nil {
		w.budgets = budgets(w.r.options.MaxMemory)
	}
	for i := 0; w.fired == nil && i < len(w.budgets); i++ {
		if full := w.budgets[i].exceeded(); full != nil {
			w.fired, w.giveUpAt = &w.budgets[i], giveUpAt(w.budgets[i].stated)
			if stopEngine := w.r.options.OutOfMemory; stopEngine != nil {
				stopEngine(new(*full))
			}
			w.r.vm.Interrupt(full)
		}
	}
	if stuck := w.r.options.Stuck; stuck != nil {
		if reason := w.hopeless(); reason != nil {
			stuck(reason)
			return
		}
	}
	w.timer.Reset(watchInterval)
}

// giveUpAt leaves room for a step of the device to finish, as far as the machine has it.
func giveUpAt(limit int) int {
	const least = 64 << 20
	room, now := 2*min(limit, math.MaxInt/4), measure(liveHeap)
	if machine := int(min(memory.TotalMemory()/10*9, math.MaxInt)); machine > 0 {
		room = min(room, machine-now)
	}
	return now + max(room, least)
}

// hopeless says why a built-in, which no interruption reaches, must not be left to go on.
func (w *watchdog) hopeless() error {
	if measure(stacks) >= maxStacks {
		return errors.New("too much recursion")
	}
	// Code that goes on allocating keeps the collector busy, so the figure stays fresh.
	if w.fired != nil && measure(liveHeap) > w.giveUpAt {
		return fmt.Errorf("out of memory (the limit is %s)", units.RoundBytes(w.fired.stated))
	}
	return nil
}

func (w *watchdog) stop() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.done = true
	w.timer.Stop()
	if w.fired != nil {
		if w.r.stopping.Load() == nil {
			w.r.vm.ClearInterrupt() // the cell may have ended before it noticed
		}
		runtime.GC() // so that the next cell starts from a true figure
	}
}
