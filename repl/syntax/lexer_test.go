package syntax

import (
	"slices"
	"strings"
	"testing"

	"frepl/viz/text"
)

func TestTokensOfAKind(t *testing.T) {
	for _, c := range []struct {
		code string
		kind Kind
		want []string
	}{
		{`a / b / "c\"" + /[/"]/.test(x)`, Text, []string{`"c\""`, `/[/"]/`}},
		{"`a${ {b: `c`}.b }d`", Text, []string{"`a${", "`c`", "d`"}},
		{"if (fr.if) return iffy", Keyword, []string{"if", "return"}},
		{"x1 = 0x1f + 2.5 // 3", Number, []string{"0x1f", "2.5"}},
		{"'//' /* a\nb */ // c\n", Comment, []string{"/* a\nb */", "// c"}},
	} {
		var got []string
		new(Lexer).Scan(c.code, func(kind Kind, token string) {
			if kind == c.kind {
				got = append(got, token)
			}
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.code, got, c.want)
		}
	}
}

func TestNestedAndBlank(t *testing.T) {
	for code, want := range map[string][2]bool{
		"f(": {true, false}, "f('(')": {false, false}, "`a${b}": {true, false}, "/* a": {true, false},
		" // (\n/* b */": {false, true}, "#!/usr/bin/env frepl": {false, true}, "": {false, true},
	} {
		var l Lexer
		l.Scan(code, func(Kind, string) {})
		if got := [2]bool{l.Nested(), Blank(code)}; got != want {
			t.Errorf("%q: nested and blank are %v, want %v", code, got, want)
		}
	}
}

func FuzzPaintKeepsTheText(f *testing.F) {
	for _, code := range []string{"const a = `x${1}\n`", "'\\", "/[", "}`\\", "é /* ü"} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		var tokens strings.Builder
		new(Lexer).Scan(code, func(_ Kind, token string) { tokens.WriteString(token) })
		if tokens.String() != code {
			t.Errorf("the tokens of %q add up to %q", code, tokens.String())
		}
		code = text.Escape(tidy(code))
		if Paint(code).String() != code+"\n" {
			t.Errorf("%q is painted as %q", code, Paint(code))
		}
	})
}
