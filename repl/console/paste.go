package console

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"frepl/viz/text"
)

const (
	pasteModeOn, pasteModeOff = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd      = "\x1b[200~", "\x1b[201~"

	// Readline edits a single line, so line ends and tabs stand in it as Unicode noncharacters, which no real text holds.
	foldedNewline, foldedTab = "\ufdd0", "\ufdd1"
	// Readline redraws the line for each character, so longer text stands in it as a short token.
	longestFolded = 800
)

// folder turns any text into one line that readline can edit, and back.
type folder struct {
	mu     sync.Mutex // pastes arrive on readline's goroutine
	tokens []string   // pairs of a token and its text
}

func (f *folder) fold(pasted string) string {
	line := strings.NewReplacer("\n", foldedNewline, "\t", foldedTab).Replace(pasted)
	if len(pasted) <= longestFolded && !strings.ContainsFunc(line, unicode.IsControl) {
		return line
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	first, _, _ := strings.Cut(strings.TrimSpace(pasted), "\n")
	lines := english.Plural(strings.Count(strings.TrimSpace(pasted), "\n")+1, "line", "")
	token := fmt.Sprintf("⟦#%d, %s: %s⟧", len(f.tokens)/2+1, lines, ansi.Truncate(text.Escape(first), 32, "…"))
	f.tokens = append(f.tokens, token, pasted)
	return token
}

func (f *folder) unfold(line string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.NewReplacer(append([]string{foldedNewline, "\n", foldedTab, "\t"}, f.tokens...)...).Replace(line)
}

// pasteFilter passes keys through, and folds what the terminal marks as pasted, so that its line ends
// do not submit it and its tabs do not complete.
type pasteFilter struct {
	keys    *bufio.Reader
	folder  *folder
	pending bytes.Buffer
}

func (p *pasteFilter) Read(into []byte) (int, error) {
	for p.pending.Len() == 0 {
		if err := p.fill(); err != nil {
			return 0, err
		}
	}
	return p.pending.Read(into)
}

func (p *pasteFilter) fill() error {
	for _, key := range respelled {
		if p.skip(key[0]) {
			p.pending.WriteString(key[1])
			return nil
		}
	}
	if !p.skip(pasteStart) {
		key, err := p.keys.ReadByte()
		if err == nil && key != 0 { // readline takes Ctrl-Space, a zero byte, for the end of input
			p.pending.WriteByte(key)
		}
		return err
	}
	var pasted []byte
	for !p.skip(pasteEnd) {
		b, err := p.keys.ReadByte()
		if err != nil {
			return err
		}
		pasted = append(pasted, b)
	}
	p.pending.WriteString(p.folder.fold(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(pasted))))
	return nil
}

// skip consumes marker if it comes next. It waits for another byte only while those so far match.
func (p *pasteFilter) skip(marker string) bool {
	for n := 1; n <= len(marker); n++ {
		if next, err := p.keys.Peek(n); err != nil || next[n-1] != marker[n-1] {
			return false
		}
	}
	_, err := p.keys.Discard(len(marker))
	return err == nil
}
