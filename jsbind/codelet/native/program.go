package native

import (
	"context"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero"
	wazeroapi "github.com/tetratelabs/wazero/api"

	"frepl/internal/fault"
	"frepl/jsbind/codelet/wasm"
)

// Memory starts with cells of 8 bytes, through which the machine and the code talk. Four for each field follow: its
// address and length, and those of its shape. Then come the two images, the shapes, the fields, their marks and the
// heap.
const (
	cellExit = iota // from 1, or 0 if the code ran to its end
	cellIndex
	cellCycles
	cellFlops
	cellReturnedFalse
	cellTile
	cellReplica
	cellWorker
	cellWorkers
	cellHeap
	cellHeapEnd
	cellOwn     // the address of the image of the params
	cellToMarks // the distance from an output's element to its mark
	fixedCells

	cellBytes = 8
	pageBytes = 64 << 10
	maxMemory = 1 << 30
)

func fieldCell(field int) int { return fixedCells + 4*field }

func sharedStart(fields int) int { return fieldCell(fields) * cellBytes }

func aligned(bytes int) int { return (bytes + cellBytes - 1) &^ (cellBytes - 1) }

type exitKind uint8

const (
	exitInterpret exitKind = iota
	exitWrongGuess
	exitHeapFull
	exitOutsideField
	exitStopped
)

// An exit is a place where the code can leave before its end.
type exit struct {
	kind   exitKind
	at     fault.Source
	reason string

	point point // of a wrong guess, with the level to try next
	level level

	field  string // that an index is outside of
	index  number
	writes bool
}

// A program is one compiled version of a codelet. wazero frees its code when it is collected.
type program struct {
	shared, own []*outside // what it reads through the codelet's literal, and through params
	exits       []*exit
	prints      []*printCall

	runtime wazero.Runtime
	module  wazero.CompiledModule
	mutex   sync.Mutex
	idle    []*machine
}

func (p *program) load(binary []byte) {
	ctx := context.Background()
	p.runtime = wazero.NewRuntime(ctx)
	i32, f64 := wazeroapi.ValueTypeI32, wazeroapi.ValueTypeF64
	_, err := p.runtime.NewHostModuleBuilder(wasm.HostModule).NewFunctionBuilder().
		WithGoFunction(wazeroapi.GoFunc(serveHost), []wazeroapi.ValueType{i32, f64, f64}, []wazeroapi.ValueType{f64}).
		Export(wasm.HostFunction).Instantiate(ctx)
	must(err)
	p.module, err = p.runtime.CompileModule(ctx, binary)
	must(err)
	for _, group := range [][]*outside{p.shared, p.own} {
		for _, o := range group {
			o.found, o.value, o.children = found{}, nil, nil
		}
	}
}

// must is for errors that only a bug in the builder can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// borrow gives a machine that no other thread is using.
func (p *program) borrow() *machine {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		m := p.idle[last]
		p.idle = p.idle[:last]
		return m
	}
	instance, err := p.runtime.InstantiateModule(context.Background(), p.module, wazero.NewModuleConfig().WithName(""))
	must(err)
	m := &machine{program: p, instance: instance, memory: instance.Memory()}
	m.main = instance.ExportedFunction(wasm.MainFunction)
	m.ctx = context.WithValue(context.Background(), machineKey{}, m)
	return m
}

func (p *program) giveBack(m *machine) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	m.vertex, m.stop, m.lines, m.passed = nil, nil, nil, nil
	p.idle = append(p.idle, m)
}

// dropLargeMachines keeps a codelet from holding much memory between runs.
func (p *program) dropLargeMachines() {
	const worthKeeping = 8 << 20
	p.idle = slices.DeleteFunc(p.idle, func(m *machine) bool {
		large := len(m.bytes) > worthKeeping
		if large {
			must(m.instance.Close(m.ctx))
		}
		return large
	})
}
