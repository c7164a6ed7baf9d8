package console

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"frepl/internal/ending"
	"frepl/repl"
	"frepl/repl/syntax"
)

// plainPrompt is for a terminal that obeys no escape codes, such as an editor's shell window. That edits the line
// itself.
type plainPrompt struct {
	session *repl.Session
	lines   *bufio.Reader
	screen  io.Writer
	history history
}

// read returns one complete input. Ctrl-C drops what was typed of it.
func (p *plainPrompt) read() (string, error) {
	label := labelOf(p.session)
	var dropped atomic.Bool
	interrupts, release := ending.Catch(os.Interrupt)
	defer release()
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-interrupts:
				dropped.Store(true)
				fmt.Fprint(p.screen, "\n"+label)
			case <-done:
				return
			}
		}
	}()

	fmt.Fprint(p.screen, label)
	for input := ""; ; fmt.Fprint(p.screen, syntax.Continuation(label).String()) {
		line, err := p.lines.ReadString('\n')
		if dropped.Swap(false) {
			input = ""
		}
		if err != nil {
			fmt.Fprintln(p.screen)
			if errors.Is(err, io.EOF) && input != "" {
				return "", nil
			}
			return "", err
		}
		input += line
		if strings.TrimSpace(input) == "" {
			forEnter, _ := p.session.ForEnter()
			return forEnter, nil
		}
		if whole := strings.TrimRight(input, "\r\n"); !p.session.Incomplete(whole) {
			_ = p.history.add(whole) // the journal warns of a state folder that cannot be written
			return whole, nil
		}
	}
}
