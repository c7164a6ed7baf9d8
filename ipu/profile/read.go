package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"frepl/internal/fault"
)

const howToSave = "frepl --profile OUT.json FILE.js saves one"

// Parse reads a saved profile of this or an earlier format. Its errors call the file name.
func Parse(name, text string) (*Profile, error) {
	var header struct {
		Format         *int
		Target, Memory json.RawMessage
		TraceEvents    json.RawMessage
	}
	err := json.Unmarshal([]byte(text), &header)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, notJSON(name, text, wrong)
	}
	switch {
	case header.TraceEvents != nil:
		return nil, fault.New("%s is a trace, not a profile", name).WithFix(howToSave)
	case err == nil && header.Format != nil && *header.Format > Format:
		return nil, fault.New("%s is a profile of format %d, but this frepl reads formats up to %d", name, *header.Format, Format).
			WithFix("use a newer frepl")
	case header.Target == nil || header.Memory == nil:
		return nil, fault.New("%s is JSON, but not a frepl profile", name).WithFix(howToSave)
	case err != nil || header.Format == nil || *header.Format < 1:
		return nil, fault.New("%s is a damaged profile: its format must be a whole number, such as %d", name, Format).WithFix("save it again")
	}

	p := new(Profile)
	err = json.Unmarshal([]byte(text), p)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be %s", wrong.Field, wrong.Value)
	}
	if err == nil {
		err = p.validate()
	}
	if err != nil {
		return nil, fault.New("%s is a damaged profile: %v", name, err).WithFix("save it again")
	}
	return p, nil
}

func notJSON(name, text string, wrong *json.SyntaxError) error {
	switch start := strings.TrimSpace(text); {
	case start == "":
		return fault.New("%s is empty", name).WithFix(howToSave)
	case start[0] != '{':
		return fault.New("%s is not a frepl profile, which is a JSON object", name).WithFix(howToSave)
	case errors.Is(json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF):
		return fault.New("%s is truncated: it stops part way, after %d bytes", name, len(text)).WithFix("save it again")
	}
	line := 1 + strings.Count(text[:max(wrong.Offset-1, 0)], "\n")
	return fault.New("%s is not valid JSON, at line %d (byte %d): %v", name, line, wrong.Offset, wrong)
}

// validate checks what the views rely on, so that a damaged file is not drawn as a wrong picture.
func (p *Profile) validate() error {
	t, c := p.Target, p.Memory.Categories
	if min(t.Tiles, t.TilesPerIPU, t.IPUs, t.Replicas, t.BytesPerTile) < 1 || t.ClockHz < 1 {
		return errors.New("its target lacks tiles, IPUs, replicas, memory or a clock")
	}
	for _, perTile := range [][]int{
		p.Memory.Peak, p.Memory.AlwaysLive, p.Memory.Needed(),
		c.Variables, c.Constants, c.Temporaries, c.Code, c.VertexState, c.ExchangeCode, c.Stack,
	} {
		if len(perTile) != t.Tiles {
			return fmt.Errorf("its target has %d tiles, but its memory lists %d", t.Tiles, len(perTile))
		}
		if !amounts(perTile...) {
			return errors.New("a tile's bytes are out of range")
		}
	}
	for i, v := range p.Variables {
		if !amounts(v.Bytes, v.Tiles) {
			return fmt.Errorf("variable %d has a figure that is out of range", i)
		}
	}
	cycles := 0
	for i, s := range p.Steps {
		if min(s.Count, s.Cycles, s.Flops, s.Bytes, s.Tiles) < 0 || !slices.Contains(Kinds(), s.Kind) {
			return fmt.Errorf("step %d has a negative figure, or is of no known kind", i)
		}
		cycles += s.Cycles
	}
	all := p.Cycles
	if min(all.Total, all.Compute, all.Exchange, all.Sync, all.Link, all.Host, p.Exchange.Bytes) < 0 ||
		cycles < all.Total || cycles > all.Total && p.IPUs == nil ||
		all.Compute+all.Exchange+all.Sync+all.Link+all.Host != all.Total {
		return fmt.Errorf("its cycles do not add up to their total of %d", all.Total)
	}
	for i, chip := range p.IPUs {
		if min(chip.Busy, chip.Idle) < 0 || chip.Busy+chip.Idle != all.Total || len(p.IPUs)*t.TilesPerIPU != t.Tiles {
			return fmt.Errorf("the cycles of IPU %d do not add up to the total, or it is not of the target", i)
		}
	}
	return nil
}

// amounts reports whether figures are small enough to be summed over tiles, and none is negative.
func amounts(figures ...int) bool { return slices.Min(figures) >= 0 && slices.Max(figures) < 1<<53 }

// Kinds lists the kinds of step.
func Kinds() []Kind { return []Kind{KindCompute, KindExchange, KindSync, KindLink, KindHost} }
