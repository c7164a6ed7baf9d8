package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"frepl/internal/ending"
	"frepl/internal/fault"
	"frepl/repl"
	"frepl/repl/jupyter"
	"frepl/viz"
)

func (a *app) kernelCommand() *cobra.Command {
	var name, prefix string
	install := &cobra.Command{
		Use: "install", Short: "Tell Jupyter about frepl; flags such as --tiles stay with the kernel",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.installKernel(name, prefix)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Installed the kernel %s in %s.\n", name, dir)
			}
			return err
		},
	}
	install.Flags().StringVar(&name, "name", "frepl", "the kernel's `NAME` in Jupyter")
	install.Flags().StringVar(&prefix, "prefix", "",
		"install into the Python environment at `DIR` (default for this user)")

	kernel := &cobra.Command{
		Use: "kernel", Short: "Use frepl from Jupyter", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fault.New("kernel needs install or run").WithFix("frepl kernel install tells Jupyter about frepl")
		},
	}
	// Clients such as `jupyter run a.js` add their own arguments after the connection file. They are ignored.
	run := &cobra.Command{
		Use: "run CONNECTION_FILE", Short: "Serve as a kernel; Jupyter calls this", Args: cobra.MinimumNArgs(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE:               func(_ *cobra.Command, args []string) error { return a.runKernel(args[0]) },
	}
	kernel.AddCommand(install, run)
	return kernel
}

func (a *app) installKernel(name, prefix string) (dir string, err error) {
	flags := repl.GivenFlags(a.settings)
	// Wrong flags should fail now, and not later in Jupyter's log.
	if _, err := repl.New(repl.Options{Flags: flags}); err != nil {
		return "", err
	}
	if a.width != 0 {
		flags = append(flags, "--width="+a.width.String())
	}
	program, err := os.Executable()
	if err == nil {
		dir, err = jupyter.Install(name, prefix, slices.Concat([]string{program, "kernel", "run"}, flags))
	}
	if err != nil {
		return "", exit{statusFailed, err}
	}
	return dir, nil
}

func (a *app) runKernel(connectionFile string) error {
	connection, err := jupyter.ReadConnection(connectionFile)
	if err != nil {
		return exit{statusFailed, err}
	}
	terminal := a.console()
	session, err := repl.New(repl.Options{
		Flags:    repl.GivenFlags(a.settings),
		Screen:   func() viz.Screen { return viz.Screen{Width: cmp.Or(int(a.width), 100), Height: 40, Color: true} },
		StateDir: stateDir(),
		Stuck:    func(reason error) { terminal.Abandon(reason, statusFailed) },
	})
	if err != nil {
		return err
	}
	defer session.Close()
	// Jupyter's server names the notebook here. A new one is not on disk yet, and a console has none.
	if path := os.Getenv("JPY_SESSION_NAME"); path != "" {
		if err := session.FollowFlagsOf(path, terminal.Output()); err != nil {
			terminal.Output().Report(err)
		}
	}

	kernel := jupyter.New(session, repl.Version(), os.Stderr)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go watchOver(ctx, kernel, stop)
	if err := kernel.Serve(ctx, connection); err != nil {
		return exit{statusFailed, err}
	}
	return nil
}

// watchOver passes SIGINT on, and stops the kernel at SIGTERM or when its Jupyter has died.
func watchOver(ctx context.Context, kernel *jupyter.Kernel, stop func()) {
	interrupts, _ := ending.Catch(os.Interrupt)
	terminations, _ := ending.Catch(syscall.SIGTERM)
	parent := os.Getenv("JPY_PARENT_PID") // a kernel that is meant to outlive Jupyter has none
	ended := jupyterEnded(parent)
	for ctx.Err() == nil {
		select {
		case <-interrupts:
			kernel.Interrupt()
		case <-terminations:
			stop()
		case <-time.After(time.Second):
			if parent != "" && ended() {
				stop()
			}
		}
	}
}
