// Package target describes the machine: the kinds of chip, how many there are, and the links between them.
package target

import (
	"cmp"
	"strings"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// Limits on a target. A replica mask is one 64-bit word, which bounds the IPUs.
const (
	MaxIPUs        = 64
	MaxTilesPerIPU = 4096
)

// Chip is one kind of IPU. Figures are published unless marked.
type Chip struct {
	Name             string
	TilesPerChip     int
	BytesPerTile     int
	ClockHz          float64
	AMPColumns       int // of a weight block, where partials have the inputs' type
	PairLinks        int // IPU-Links between the two IPUs of a pair
	MultipliesFloat8 bool
	MaxRepeat        int // the largest count of a hardware loop

	// A tile's memory starts at BaseAddress with the plain region. Those of mk2 are the default.
	// Its banks are of BankBytes. Those of the interleaved region work in pairs.
	BaseAddress, PlainBytes, BankBytes int

	Workers            int
	DataPathBytes      int // per cycle, also for a copy within a tile
	ExchangeBytes      int // per cycle, sent and received
	SyncCycles         int
	ExternalSyncCycles int
	// A message's path takes from NearCycles, between neighbours, to FarCycles across the chip.
	NearCycles, FarCycles int
	LinkSeconds           float64 // derived: one word to the next IPU, less the sync
	HopSeconds            float64 // each further IPU
	HostSeconds           float64 // the smallest transfer, measured on mk1
	HostBytes             int     // per cycle, as in Poplar's own model; assumed for remote buffers too

	// Some IPUs share one link to the host. On mk1 its rate is measured, and elsewhere it is 100 Gb/s.
	IPUsPerHostLink        int
	HostLinkBytesPerSecond float64
}

// withCommonFigures fills in what the chips share.
func withCommonFigures(c Chip) Chip {
	c.BaseAddress, c.PlainBytes = cmp.Or(c.BaseAddress, 0x4C000), cmp.Or(c.PlainBytes, 208<<10)
	c.BankBytes = 16 << 10
	c.Workers, c.DataPathBytes, c.ExchangeBytes = 6, 8, 4
	c.SyncCycles, c.ExternalSyncCycles = 150, 600
	c.NearCycles, c.FarCycles = 60, 160
	c.LinkSeconds, c.HopSeconds = 150e-9, 160e-9
	c.HostSeconds, c.HostBytes = 8.81e-6, 6
	c.IPUsPerHostLink = cmp.Or(c.IPUsPerHostLink, 4)
	c.HostLinkBytesPerSecond = cmp.Or(c.HostLinkBytesPerSecond, 12.5e9)
	return c
}

// chips lists the targets, the default first.
var chips = []Chip{
	{
		Name: "mk2", TilesPerChip: 1472, BytesPerTile: 638976, ClockHz: 1.325e9,
		AMPColumns: 16, PairLinks: 4, MaxRepeat: 65535,
	},
	{
		Name: "mk1", TilesPerChip: 1216, BytesPerTile: 262144, ClockHz: 1.6e9,
		AMPColumns: 8, PairLinks: 4, MaxRepeat: 4095, BaseAddress: 0x40000, PlainBytes: 128 << 10,
		HostLinkBytesPerSecond: 13.78e9,
	},
	{
		Name: "bow", TilesPerChip: 1472, BytesPerTile: 638976, ClockHz: 1.85e9,
		AMPColumns: 16, PairLinks: 4, MaxRepeat: 65535,
	},
	{
		Name: "c600", TilesPerChip: 1472, BytesPerTile: 638976, ClockHz: 1.5e9,
		AMPColumns: 16, PairLinks: 2, MaxRepeat: 65535, MultipliesFloat8: true,
		IPUsPerHostLink: 1, // each is a card of its own
	},
}

// ChipNames lists the targets, the default first.
func ChipNames() []string {
	var names []string
	for _, c := range chips {
		names = append(names, c.Name)
	}
	return names
}

// Target is a machine: some IPUs of one kind, shared evenly among the replicas.
type Target struct {
	Chip
	TilesPerIPU, IPUs, Replicas int
	Tiles                       int // of one replica
}

// New checks a choice of machine. Zero values are the defaults.
func New(name string, tilesPerIPU, ipus, replicas int) (*Target, error) {
	t := &Target{IPUs: cmp.Or(ipus, 1)}
	for _, c := range chips {
		if c.Name == cmp.Or(name, chips[0].Name) {
			t.Chip = withCommonFigures(c)
		}
	}
	t.TilesPerIPU = cmp.Or(tilesPerIPU, t.TilesPerChip)
	t.Replicas = cmp.Or(replicas, t.IPUs)
	switch {
	case t.Name == "":
		return nil, fault.New("there is no target %q: choose one of %s", name, strings.Join(ChipNames(), ", "))
	case t.TilesPerIPU < 1 || t.TilesPerIPU > MaxTilesPerIPU:
		return nil, fault.New("an IPU can have 1 to %d tiles, not %d", MaxTilesPerIPU, t.TilesPerIPU)
	case t.IPUs < 1 || t.IPUs > MaxIPUs:
		return nil, fault.New("there can be 1 to %d IPUs, not %d", MaxIPUs, t.IPUs)
	case t.Replicas < 1 || t.IPUs%t.Replicas != 0:
		return nil, fault.New("the number of replicas, %d, must divide the number of IPUs, %d", t.Replicas, t.IPUs)
	}
	t.Tiles = t.TilesPerIPU * t.IPUs / t.Replicas
	return t, nil
}

// AllTiles is the range of one replica's tiles.
func (t *Target) AllTiles() layout.Range { return layout.Range{End: t.Tiles} }

// IPUsPerReplica is the number of IPUs that one replica spans.
func (t *Target) IPUsPerReplica() int { return t.IPUs / t.Replicas }

// Home is the tile from which to count others, so that work on them has the same key on every IPU where it
// costs the same. Links repeat with each pair of IPUs, and buses with each pair of tiles.
func (t *Target) Home(tiles layout.Range) int {
	period := t.TilesPerIPU
	if period%2 == 1 || tiles.Begin/period != (tiles.End-1)/period {
		period *= 2
	}
	return tiles.Begin / period * period
}

// PeakFlops is what a tile's matrix unit does in a cycle: a multiply and an add for each of its
// columns, on eight FP8 inputs, four float16 or one float32.
func (t *Target) PeakFlops(of dtype.Type) int {
	if of.IsFloat8() {
		return 16 * t.AMPColumns
	}
	if of.Arithmetic() == dtype.Half {
		return 8 * t.AMPColumns
	}
	return 2 * t.AMPColumns
}

// VectorWidth is the number of elements that the data path carries at once.
func (t *Target) VectorWidth(of dtype.Type) int { return t.DataPathBytes / of.Size() }

// Cycles converts a time. The conversion keeps arm64 from fusing the product with the sum, and so rounding otherwise.
func (t *Target) Cycles(seconds float64) int { return int(float64(seconds*t.ClockHz) + 0.5) }

// PathCycles is the latency of an exchange among tiles that lie up to span apart.
func (t *Target) PathCycles(span int) int {
	return t.NearCycles + (t.FarCycles-t.NearCycles)*min(span, t.TilesPerChip)/t.TilesPerChip
}

// Profile is the target as users see it.
func (t *Target) Profile() profile.Target {
	return profile.Target{
		Name: t.Name, Tiles: t.Tiles, TilesPerIPU: t.TilesPerIPU, IPUs: t.IPUs, Replicas: t.Replicas,
		BytesPerTile: t.BytesPerTile, Workers: t.Workers, ClockHz: t.ClockHz, ExchangeBytesPerCycle: t.ExchangeBytes,
	}
}
