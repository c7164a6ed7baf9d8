// Package syntax is a forgiving JavaScript lexer, for colouring code and for cheap guesses about it.
//
// It takes any text, finished or not, and its tokens always add up to that text. Whether a cell is
// valid is for the real parser, in jsbind/syntax, to say. Start at Lexer.Scan; paint.go has the colours.
package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the class of a token.
type Kind int

// The kinds of token. Text is a string, a template or a regular expression.
const (
	Space Kind = iota
	Comment
	Keyword
	Name
	Number
	Text
	Punctuation
)

// Lexer scans text in pieces that end at line ends. The zero value is at the start of a cell.
type Lexer struct {
	open       []byte // unclosed brackets and backquotes; '$' is a template's "${"
	inComment  bool
	afterValue bool // so a slash divides, and does not start a regular expression
	afterDot   bool // so a keyword is a property's name
}

// Nested reports whether a bracket, a template or a comment is still open.
func (l *Lexer) Nested() bool { return len(l.open) > 0 || l.inComment }

// Scan passes each token of text to emit.
func (l *Lexer) Scan(text string, emit func(kind Kind, token string)) {
	for text != "" {
		kind, size := l.next(text)
		token := text[:size]
		if kind != Space && kind != Comment {
			l.afterValue = kind != Keyword && kind != Punctuation || strings.Contains(")]", token)
			l.afterDot = token == "."
		}
		emit(kind, token)
		text = text[size:]
	}
}

// Blank reports whether text holds only spaces and comments.
func Blank(text string) bool {
	var l Lexer
	for text != "" {
		kind, size := l.next(text)
		if kind != Space && kind != Comment {
			return false
		}
		text = text[size:]
	}
	return !l.Nested()
}

func (l *Lexer) next(text string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case l.inComment:
		return Comment, l.blockComment(text, 0)
	case l.innermost() == '`':
		return Text, l.template(text, 0)
	case unicode.IsSpace(first):
		return Space, span(text, unicode.IsSpace)
	case strings.HasPrefix(text, "//"), strings.HasPrefix(text, "#!"):
		return Comment, span(text, func(r rune) bool { return r != '\n' })
	case strings.HasPrefix(text, "/*"):
		return Comment, l.blockComment(text, 2)
	case first == '"', first == '\'', first == '/' && !l.afterValue:
		return Text, quoted(text)
	case first == '`':
		l.open = append(l.open, '`')
		return Text, l.template(text, 1)
	case '0' <= first && first <= '9':
		return Number, span(text, func(r rune) bool { return r == '.' || InName(r) })
	case InName(first):
		size = span(text, InName)
		return l.wordKind(text[:size]), size
	case first == '(', first == '[', first == '{':
		l.open = append(l.open, text[0])
	case first == ')', first == ']', first == '}':
		l.close()
	}
	return Punctuation, size
}

// InName reports whether r can be part of an identifier.
func InName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func (l *Lexer) wordKind(word string) Kind {
	if l.afterDot {
		return Name
	}
	switch word {
	case "true", "false", "null", "undefined", "NaN", "Infinity":
		return Number
	case "async", "await", "break", "case", "catch", "class", "const", "continue", "default", "delete", "do",
		"else", "export", "extends", "finally", "for", "function", "if", "import", "in", "instanceof", "let",
		"new", "of", "return", "static", "switch", "throw", "try", "typeof", "var", "void", "while", "yield":
		return Keyword
	}
	return Name
}

func (l *Lexer) innermost() byte {
	if len(l.open) == 0 {
		return 0
	}
	return l.open[len(l.open)-1]
}

func (l *Lexer) close() { l.open = l.open[:max(0, len(l.open)-1)] }

func (l *Lexer) blockComment(text string, from int) int {
	end := strings.Index(text[from:], "*/")
	l.inComment = end < 0
	if l.inComment {
		return len(text)
	}
	return from + end + 2
}

func (l *Lexer) template(text string, from int) int {
	for i := from; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '`':
			l.close()
			return i + 1
		case strings.HasPrefix(text[i:], "${"):
			l.open = append(l.open, '$')
			return i + 2
		}
	}
	return len(text)
}

// quoted is the length of the string or regular expression that text starts with.
func quoted(text string) int {
	inClass := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '\n':
			return i
		case text[0] == '/' && slices.Contains([]byte("[]"), c):
			inClass = c == '['
		case c == text[0] && !inClass:
			return i + 1
		}
	}
	return len(text)
}

func span(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

// CutWord splits text at its first run of spaces.
func CutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}
