package native

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/dop251/goja"
	wazeroapi "github.com/tetratelabs/wazero/api"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/realm"
)

// Status is how a vertex's run in compiled code ended.
type Status uint8

// Unless it is Done or Failed, the vertex must start again.
const (
	Stopped Status = iota // it was told to, or it has not run
	Done
	Failed
	Again     // after Learn
	Interpret // for the Reason
)

// Outcome is the end of one run.
type Outcome struct {
	Status Status
	Fault  *fault.Error
	Reason string
	Lines  []Line // to print

	exit *exit
	job  *Job
}

// A machine is an instance of a program, with its memory. It runs one vertex at a time.
type machine struct {
	program  *program
	ctx      context.Context
	instance wazeroapi.Module
	memory   wazeroapi.Memory
	main     wazeroapi.Function
	bytes    []byte
	shared   *image // that is in memory already
	buffers  []realm.Buffer

	vertex *api.Vertex
	worker int
	stop   func() bool
	passed []float64
	lines  []Line
}

// Run runs a vertex, on any goroutine. It asks stop now and then.
func (j *Job) Run(d *realm.Definition, v *api.Vertex, batch *api.Batch, stop func() bool) Outcome {
	m := j.program.borrow()
	defer j.program.giveBack(m)
	if !m.layOut(j, v) {
		return Outcome{Status: Interpret, Reason: "fields or arrays that are far larger than a tile"}
	}
	d.Load(v, m.buffers)
	m.vertex, m.stop, v.Result = v, stop, api.VertexResult{}
	m.setCell(cellTile, v.Tile)
	m.setCell(cellReplica, batch.Replica)
	m.setCell(cellWorkers, v.Workers)
	for m.worker = range v.Workers {
		m.setCell(cellWorker, m.worker)
		m.setCell(cellExit, 0)
		m.setCell(cellReturnedFalse, 0)
		must(m.main.CallWithStack(m.ctx, nil))
		if taken := m.cell(cellExit); taken != 0 {
			return m.outcomeOf(j.program.exits[taken-1], j, d)
		}
		v.Result.Cycles = max(v.Result.Cycles, m.cell(cellCycles))
		v.Result.Flops += m.cell(cellFlops)
		v.Result.ReturnedFalse = v.Result.ReturnedFalse || m.cell(cellReturnedFalse) != 0
	}
	if wrong := d.Store(v, m.buffers, batch.Checked); wrong != nil {
		return Outcome{Status: Failed, Fault: wrong, Lines: m.lines}
	}
	return Outcome{Status: Done, Lines: m.lines}
}

func (m *machine) outcomeOf(e *exit, j *Job, d *realm.Definition) Outcome {
	const maxHeapBytes = maxMemory / 4
	switch {
	case e.kind == exitStopped:
		return Outcome{Status: Stopped, Lines: m.lines}
	case e.kind == exitWrongGuess || e.kind == exitHeapFull && j.heapBytes < maxHeapBytes:
		return Outcome{Status: Again, exit: e, job: j}
	case e.kind == exitOutsideField:
		field := slices.IndexFunc(d.Fields, func(f api.Entry[api.Access]) bool { return f.Key == e.field })
		index := goja.New().ToValue(math.Float64frombits(uint64(m.cell(cellIndex)))).String()
		wrong := realm.OutsideField(e.field, index, realm.Length(m.vertex.Fields[field]), e.writes)
		wrong.At = e.at
		return Outcome{Status: Failed, Fault: wrong, Lines: m.lines}
	case e.at.File == "":
		return Outcome{Status: Interpret, Reason: e.reason}
	}
	return Outcome{Status: Interpret, Reason: e.reason + " at " + e.at.String()}
}

func (m *machine) cell(index int) int {
	return int(binary.LittleEndian.Uint64(m.bytes[index*cellBytes:]))
}

func (m *machine) setCell(index, value int) {
	binary.LittleEndian.PutUint64(m.bytes[index*cellBytes:], uint64(value))
}

// layOut places all that a vertex needs in memory, if that can hold it.
func (m *machine) layOut(j *Job, v *api.Vertex) bool {
	const sizeBytes = 4
	shapeBytes, fieldBytes := 0, 0
	for _, field := range v.Fields {
		if realm.Length(field) > maxSmall || slices.ContainsFunc(field.Shape, func(n int) bool {
			return n > maxSmall
		}) {
			return false
		}
		shapeBytes = shapeBytes + sizeBytes*len(field.Shape)
		fieldBytes = fieldBytes + aligned(realm.Size(field))
	}
	nextShape := j.own.end
	nextField := aligned(nextShape + shapeBytes)
	heap := nextField + 2*fieldBytes
	if !m.reserve(heap + j.heapBytes) {
		return false
	}
	if m.shared != j.shared {
		j.shared.write(m.bytes)
		m.shared = j.shared
	}
	j.own.write(m.bytes)
	m.setCell(cellOwn, j.own.start)
	m.setCell(cellToMarks, fieldBytes)
	m.setCell(cellHeap, heap)
	m.setCell(cellHeapEnd, heap+j.heapBytes)
	m.buffers = m.buffers[:0]
	for i, field := range v.Fields {
		for k, value := range []int{nextField, realm.Length(field), nextShape, len(field.Shape)} {
			m.setCell(fieldCell(i)+k, value)
		}
		for _, size := range field.Shape {
			binary.LittleEndian.PutUint32(m.bytes[nextShape:], uint32(size))
			nextShape += sizeBytes
		}
		size := realm.Size(field)
		m.buffers = append(m.buffers, realm.Buffer{
			Data: m.bytes[nextField:][:size], Written: m.bytes[nextField+fieldBytes:][:size],
		})
		nextField += aligned(size)
	}
	return true
}

func (m *machine) reserve(bytes int) bool {
	if bytes > maxMemory {
		return false
	}
	if missing := bytes - int(m.memory.Size()); missing > 0 {
		m.memory.Grow(uint32(missing/pageBytes + 1))
	}
	m.bytes, _ = m.memory.Read(0, m.memory.Size())
	return len(m.bytes) >= bytes
}
