package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math/bits"
	"regexp"
	"strings"
	"unicode"

	"frepl/jsbind"
	"frepl/repl/syntax"
)

var (
	continuesAnywhere = regexp.MustCompile(`^(\.\D|(else|catch|finally)[^\pL\d_$])`)
	// The operators that take a left operand. That leaves out ++, --, ! and the start of a comment.
	continuesIfIndented = regexp.MustCompile(`^(\+[^+]|-[^-]|/[^*]|!=|[*%&|^<>=?,]|(in|instanceof)\s)`)
)

// Pipe runs the cells and commands that it reads from in, and reports each error as it goes on.
// It returns how many failed, and stops early at :quit or when ctx is cancelled.
func (s *Session) Pipe(ctx context.Context, in io.Reader, out Output) (failures int, err error) {
	reader := s.newCellReader(ctx, in)
	for {
		input, err := reader.next()
		if errors.Is(err, io.EOF) {
			return failures, nil
		} else if err != nil {
			return failures, err
		}
		switch err := s.Execute(ctx, input, out); {
		case errors.Is(err, ErrQuit):
			return failures, nil
		case err != nil && ctx.Err() != nil:
			return failures, err
		case err != nil:
			failures++
			out.Report(err)
		}
	}
}

// cellReader cuts piped text into cells and commands.
type cellReader struct {
	session *Session
	ctx     context.Context
	in      *bufio.Reader
	ahead   []string
	err     error // met after the lines in ahead
}

func (s *Session) newCellReader(ctx context.Context, in io.Reader) *cellReader {
	return &cellReader{session: s, ctx: ctx, in: bufio.NewReader(&cancellableReader{ctx, in})}
}

// peek is the line i after the present one.
func (r *cellReader) peek(i int) (string, bool) {
	for len(r.ahead) <= i && r.err == nil {
		var line string
		line, r.err = r.in.ReadString('\n')
		if line != "" {
			r.ahead = append(r.ahead, strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n")+"\n")
		}
	}
	if len(r.ahead) <= i {
		return "", false
	}
	return r.ahead[i], true
}

func (r *cellReader) next() (string, error) {
	var cell strings.Builder
	var lexer syntax.Lexer
	for count := uint(1); ; count++ {
		line, ok := r.peek(0)
		switch {
		case r.ctx.Err() != nil:
			return "", context.Cause(r.ctx)
		case !ok && count > 1 && errors.Is(r.err, io.EOF):
			return cell.String(), nil
		case !ok:
			return "", r.err
		}
		r.ahead = r.ahead[1:]
		cell.WriteString(line)
		lexer.Scan(line, func(syntax.Kind, string) {})
		// Parsing a long cell at every line would take quadratic time.
		if count > 32 && lexer.Nested() && bits.OnesCount(count) > 1 {
			continue
		}
		code, isCode := r.session.codeOf(r.session.lastInput(cell.String()))
		if !isCode || syntax.Blank(code) || !r.continues() && !jsbind.Incomplete(code) {
			return cell.String(), nil
		}
	}
}

// continues reports whether the next line of code belongs to the cell before it, as it would in a file.
func (r *cellReader) continues() bool {
	for i := 0; ; i++ {
		line, ok := r.peek(i)
		if !ok {
			return false
		}
		if syntax.Blank(line) {
			continue
		}
		code := strings.TrimLeftFunc(line, unicode.IsSpace)
		if continuesAnywhere.MatchString(code) {
			return true
		}
		name, _ := syntax.CutWord(r.session.meant(code))
		isMagic := code[0] == '%' && r.session.find(name) != nil
		return code != line && continuesIfIndented.MatchString(code) && !isMagic && !firstPrompt.MatchString(code)
	}
}

// cancellableReader stops waiting for input when its context ends.
type cancellableReader struct {
	ctx context.Context
	in  io.Reader
}

func (c *cancellableReader) Read(p []byte) (int, error) {
	own, n, done := make([]byte, len(p)), 0, make(chan error, 1)
	go func() {
		var err error
		n, err = c.in.Read(own)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, own[:n]), err
	case <-c.ctx.Done():
		return 0, context.Cause(c.ctx)
	}
}
