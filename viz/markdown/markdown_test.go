package markdown

import (
	"strings"
	"testing"
)

func TestPage(t *testing.T) {
	for source, want := range map[string]string{
		"A **bold** [link](a.md), and\n`x ** 2 - y` whole.": "A bold link, and\n`x ** 2 - y` whole.\n",
		"- one two three four five\n  six\n- seven":         "• one two three four\n  five six\n• seven\n",
		"1. first\n2. second":                               "1. first\n2. second\n",
		"# Title\r\n\r\n```js\r\nf(x)\r\n```\r\n> said":     "Title\n\n  f(x)\n\n│ said\n",
		"| op | n |\n|---|--:|\n| add | 12 |":               "op    n\nadd  12\n",
		"<b>a</b> \\* &lt; \x1b":                            "<b>a</b> * < \\x1b\n",
	} {
		if got := Page(source, 20, false).String(); got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
}

func TestHTMLInProseStaysText(t *testing.T) {
	got := HTML("<script>alert(1)</script>\n\n**a** <img onerror=x> [b](javascript:alert(1))")
	for _, want := range []string{"&lt;script&gt;alert(1)", "<strong>a</strong> &lt;img onerror=x&gt;",
		`<a href="">b</a>`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestControlCharactersAreSpelledOutInHTML(t *testing.T) {
	if got, want := HTML("a\x1b[2J &#27; \u202e\r\nb"), "<p>a\\x1b[2J \\x1b \\u202e\nb</p>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
