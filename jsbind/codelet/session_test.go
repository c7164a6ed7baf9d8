package codelet_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/jsbind"
	"frepl/jsbind/codelet/realm"
)

// A session is JavaScript whose run(literal, [{fields, params}, …], checked?) runs a vertex on each of some tiles.
// The fields are typed arrays, which it changes in place.
type session struct {
	testing.TB
	js    *jsbind.Runtime
	out   strings.Builder
	batch api.Batch
}

type vertexOptions struct {
	Fields api.Entries[api.Opaque] `json:"fields"`
	Params api.Opaque              `json:"params"`
}

type result struct {
	Cycles        int    `json:"cycles"`
	Flops         int    `json:"flops"`
	ReturnedFalse bool   `json:"returnedFalse"`
	Interpreted   string `json:"interpreted"`
}

func newSession(t testing.TB) *session {
	s := &session{TB: t}
	s.js = jsbind.New(jsbind.Options{Engine: s, Stdout: &s.out, Stderr: &s.out})
	return s
}

func (s *session) Classes() []api.Class { return nil }
func (s *session) Context() any         { return s }

func (s *session) Call(_ *api.Decl, _ fault.Source, _ *fault.Caller, f func()) error {
	if thrown := fault.Catch(f); thrown != nil {
		return thrown
	}
	return nil
}

func (s *session) Decls() []api.Decl {
	run := func(c api.Codelet, vertices []vertexOptions, checked bool) (results []result) {
		s.prepare(c, vertices)
		s.batch.Checked = checked
		s.runPrepared()
		for _, v := range s.batch.Vertices {
			r := v.Result
			results = append(results, result{r.Cycles, r.Flops, r.ReturnedFalse, r.Interpreted})
		}
		return results
	}
	return []api.Decl{
		{Name: "fr.prepare", Params: "literal, vertices", Func: s.prepare},
		{Name: "fr.run", Params: "literal, vertices, checked?", Func: run},
	}
}

func (s *session) prepare(c api.Codelet, vertices []vertexOptions) {
	s.batch = api.Batch{Threads: 3}
	dtypes := []dtype.Type{dtype.Float32, dtype.Int32, dtype.Uint32, dtype.Int16, dtype.Uint16, dtype.Int8, dtype.Uint8}
	for tile, options := range vertices {
		m := &memory{}
		v := &api.Vertex{Codelet: &c, Tile: tile, Workers: 1, Params: options.Params, Memory: m}
		for _, field := range options.Fields {
			array := field.Value.Value.(*goja.Object)
			bytes, size := realm.BytesOf(array)
			name := array.GetSymbol(goja.SymToStringTag).String()
			t := dtypes[slices.IndexFunc(dtypes, func(t dtype.Type) bool { return realm.TypedArrayOf(t) == name })]
			m.fields = append(m.fields, bytes)
			v.Fields = append(v.Fields, api.Field{DType: t, Shape: []int{len(bytes) / size}})
		}
		s.batch.Vertices = append(s.batch.Vertices, v)
	}
}

func (s *session) runPrepared() {
	if _, cause := s.batch.Vertices[0].Codelet.Run(s.batch); cause != nil {
		if !errors.Is(cause, fault.ErrInterrupted) {
			cause = &fault.Error{At: cause.At, Message: cause.At.String() + ": " + cause.Message}
		}
		cause.Throw()
	}
}

func (s *session) try(text string) error {
	_, err := s.js.Run(jsbind.Cell{Name: "test.js", Text: "var {run, prepare} = fr; " + text})
	return err
}

func (s *session) run(text string) {
	s.Helper()
	if err := s.try(text); err != nil {
		s.Fatal(err)
	}
}

// memory draws 1/2, 1/3, 1/4 and so on.
type memory struct {
	fields [][]byte
	draws  int
}

func (m *memory) Load(field int, to []byte)    { copy(to, m.fields[field]) }
func (m *memory) Store(field int, from []byte) { copy(m.fields[field], from) }
func (m *memory) Rewind()                      { m.draws = 0 }

func (m *memory) Random(int) float64 {
	m.draws++
	return 1 / float64(m.draws+1)
}
