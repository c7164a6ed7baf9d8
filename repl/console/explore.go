package console

import (
	"context"
	"os"

	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/explorer"
)

// CanExplore reports whether there is a terminal to show the explorer on.
func (c *Console) CanExplore() bool { return c.Interactive() && canDraw(os.Stdout) }

// Explore gives the whole terminal to the explorer until the user leaves it.
func (c *Console) Explore(ctx context.Context, data *profile.Exploration) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fault.New("this is a bug in frepl's explorer, not in your code: %v", bug)
		}
	}()
	width, height := size(os.Stdout)
	screen := viz.Screen{Width: width, Height: height, Color: c.colors(os.Stdout)}
	return explorer.Run(ctx, data, screen, os.Stdin, os.Stdout)
}
