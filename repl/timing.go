package repl

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"frepl/internal/fault"
	"frepl/viz/units"
)

func timeCell(c *call) (string, error) {
	if c.arg != "" {
		if err := c.session.runCell(c.ctx, c.cellFrom(c.arg), c.out); err != nil {
			return "", err
		}
	}
	if c.latest == (cost{}) {
		return "", fault.New("no cell has just run").WithFix("write :time CODE")
	}
	cycles := c.latest.after.Cycles - c.latest.before.Cycles
	if cycles < 0 { // the cell called fr.reset
		cycles = c.latest.after.Cycles
	}
	onDevice := time.Duration(float64(cycles) / c.engine.Target().ClockHz * float64(time.Second))
	said := fmt.Sprintf("Cell %d: %s cycles, or %s on the IPU; simulated in %s.\n",
		len(c.cells), humanize.Comma(int64(cycles)), threeDigits(onDevice), threeDigits(c.latest.elapsed))
	if inSteps := c.latest.after.StepCycles - c.latest.before.StepCycles; inSteps > cycles {
		said += fmt.Sprintf("Its steps take %s cycles in all, but overlap with other work.\n", humanize.Comma(int64(inSteps)))
	}
	if samples := c.latest.after.Samples - c.latest.before.Samples; samples > 0 && cycles > 0 {
		rate := float64(samples) * c.engine.Target().ClockHz / float64(cycles)
		said += fmt.Sprintf("It counted %s: %s a second.\n", units.Count(samples, "sample"), units.Rate(rate))
	}
	return said, nil
}

func threeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
