// Package ending lets the process end early and still tidy up.
//
// A signal, or code that cannot be stopped, ends frepl without running deferred calls. That would leave a partial file
// on the disk, or the terminal in raw mode. Whoever makes such a mess registers its cleanup with Defer, and Exit runs
// them all. Start at OnSignals, which main calls once.
package ending

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

var (
	exiting sync.RWMutex // Exit holds it for good

	mu       sync.Mutex // guards the two below
	cleanups []*func()
	catchers = map[os.Signal]chan os.Signal{}
)

// Defer has Exit call cleanup, until cancel is called. As with deferred calls, the latest goes first.
func Defer(cleanup func()) (cancel func()) {
	mu.Lock()
	defer mu.Unlock()
	cleanups = append(cleanups, &cleanup)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		cleanups = slices.DeleteFunc(cleanups, func(other *func()) bool { return other == &cleanup })
	}
}

// NotDuring calls f, and makes Exit wait for it. It is for a short step that must not be cut in half.
func NotDuring(f func() error) error {
	exiting.RLock()
	defer exiting.RUnlock()
	return f()
}

// Exit runs the cleanups and ends the process.
func Exit(status int) {
	exiting.Lock()
	mu.Lock()
	for _, cleanup := range slices.Backward(cleanups) {
		(*cleanup)()
	}
	os.Exit(status)
}

// OnSignals makes the signals that end a process go through Exit, with the status that shells give them.
func OnSignals() {
	signals := make(chan os.Signal, 4)
	for _, fatal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if fatal == os.Interrupt || !signal.Ignored(fatal) { // nohup ignores SIGHUP
			signal.Notify(signals, fatal)
		}
	}
	go func() {
		for received := range signals {
			if !passOn(received) {
				number, _ := received.(syscall.Signal)
				Exit(128 + int(number))
			}
		}
	}()
}

// Catch sends a signal to a channel, so that it does not end the process, until release is called.
// Calls may nest, and the innermost gets the signal.
func Catch(wanted os.Signal) (caught <-chan os.Signal, release func()) {
	mu.Lock()
	defer mu.Unlock()
	outer, inner := catchers[wanted], make(chan os.Signal, 1)
	catchers[wanted] = inner
	return inner, func() {
		mu.Lock()
		defer mu.Unlock()
		catchers[wanted] = outer
	}
}

func passOn(received os.Signal) bool {
	mu.Lock()
	defer mu.Unlock()
	catcher := catchers[received]
	select {
	case catcher <- received:
	default: // nobody catches it, or the last one has not been taken yet
	}
	return catcher != nil
}
