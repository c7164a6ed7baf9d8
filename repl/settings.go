package repl

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/viz/units"
)

// settings is what flags choose. The command line, :whatif, saved notebooks and the journal all spell
// it as flags, so that there is one parser.
type settings struct {
	core.Config
	timeout time.Duration
	hooks   jsbind.Hooks // of a replay; no flag sets them
	// judged marks the replay of a puzzle's answer, which reads no file, and is not believed about its codelets'
	// cycles.
	judged bool
}

func (s *settings) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.StringVar(&s.Target, "target", s.Target, "the chip's `NAME`: "+strings.Join(core.TargetNames(), ", "))
	flags.Var((*Count)(&s.Tiles), "tiles", "tiles on each IPU (default all)")
	flags.Var((*Count)(&s.IPUs), "ipus", "IPUs (default 1)")
	flags.Var((*Count)(&s.Replicas), "replicas", "replicas, which must divide --ipus (default one for each IPU)")
	flags.Var((*seedNumber)(&s.Seed), "seed", "seed the device's random numbers, and Math.random, with `N`")
	flags.BoolVar(&s.Checked, "checked", s.Checked,
		"run each vertex in its own tile's memory, and stop at the first NaN, overflow or undefined read")
	flags.BoolVar(&s.NoRun, "no-run", s.NoRun, "build, plan and count, with no data")
	flags.Var((*Count)(&s.Threads), "threads", "host threads (default all cores)")
	flags.Var((*timeLimit)(&s.timeout), "timeout", "stop a script, or a cell at the prompt, after this long: 30s, 5m")
	flags.Var((*byteSize)(&s.MaxMemory), "max-memory", "the host memory that cells may take: 512MB, 4GiB")
	return flags
}

// SettingFlags declares the flags that make up Options.Flags.
func SettingFlags() *pflag.FlagSet { return defaultSettings().flagSet() }

// GivenFlags spells, for Options.Flags, those of SettingFlags that were parsed.
func GivenFlags(flags *pflag.FlagSet) []string {
	return spell(flags, func(f *pflag.Flag) bool { return f.Changed })
}

func spell(flags *pflag.FlagSet, wanted func(*pflag.Flag) bool) []string {
	var words []string
	flags.VisitAll(func(f *pflag.Flag) {
		if wanted(f) {
			words = append(words, strings.TrimSuffix("--"+f.Name+"="+f.Value.String(), "=true"))
		}
	})
	return words
}

func defaultSettings() *settings {
	return &settings{Config: core.Config{Target: core.TargetNames()[0]}}
}

// with applies each list of flags in turn.
func (s settings) with(lists ...[]string) (settings, error) {
	for _, words := range lists {
		flags := s.flagSet()
		if err := flags.Parse(words); err != nil {
			return s, ExplainFlagError(flags, err)
		}
		if flags.NArg() > 0 {
			return s, fault.New("%q is not a flag", flags.Arg(0))
		}
		if flags.Changed("ipus") && !flags.Changed("replicas") {
			s.Replicas = 0
		}
	}
	return s, nil
}

// ExplainFlagError adds the nearest flag to an error about an unknown one.
func ExplainFlagError(flags *pflag.FlagSet, err error) error {
	explained := fault.New("%v", err)
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if nearest := fault.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
			return explained.WithFix("did you mean --%s?", nearest)
		}
	}
	return explained
}

// flags spells the target, and every other setting that is not the default.
func (s settings) flags() []string {
	defaults := SettingFlags()
	return spell(s.flagSet(), func(f *pflag.Flag) bool {
		return f.Name == "target" || f.Value.String() != defaults.Lookup(f.Name).DefValue
	})
}

// machine keeps the settings that decide the numbers, which are those that a saved notebook carries.
func (s settings) machine() settings {
	return settings{Config: core.Config{
		Target: s.Target, Tiles: s.Tiles, IPUs: s.IPUs, Replicas: s.Replicas, Seed: s.Seed,
	}}
}

func (s settings) sameMachine(other settings) bool {
	return slices.Equal(s.machine().flags(), other.machine().flags())
}

// Count is the value of a flag that takes a whole number from 1 up. Zero is a flag that was not given.
type Count int

func (c *Count) Type() string   { return "N" }
func (c *Count) String() string { return strconv.Itoa(int(*c)) }
func (c *Count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number, 1 or more")
	}
	*c = Count(n)
	return nil
}

type seedNumber uint64

func (s *seedNumber) Type() string   { return "N" }
func (s *seedNumber) String() string { return strconv.FormatUint(uint64(*s), 10) }
func (s *seedNumber) Set(text string) error {
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		return errors.New("it must be a whole number, 0 or more, that fits 64 bits")
	}
	*s = seedNumber(n)
	return nil
}

type byteSize int

func (b *byteSize) Type() string   { return "SIZE" }
func (b *byteSize) String() string { return strconv.Itoa(int(*b)) }
func (b *byteSize) Set(text string) error {
	const least = 16 << 20 // an empty session takes nearly this
	n, err := humanize.ParseBytes(text)
	if err != nil || n < least || n > math.MaxInt {
		return fmt.Errorf("it must be a size such as 512MB or 4GiB, and at least %s", units.RoundBytes(least))
	}
	*b = byteSize(n)
	return nil
}

type timeLimit time.Duration

func (t *timeLimit) Type() string { return "DURATION" }
func (t *timeLimit) String() string {
	if *t == 0 {
		return "0"
	}
	return time.Duration(*t).String()
}

func (t *timeLimit) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("it must be a time with a unit, such as 30s or 5m")
	}
	*t = timeLimit(d)
	return nil
}
