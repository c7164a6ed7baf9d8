package jupyter

import (
	"strings"
	"unicode/utf8"

	"frepl/repl/syntax"
)

// query answers the shell's requests that run no code.
func (k *Kernel) query(r request) object {
	code := []rune(r.content.Code)
	cursor := min(max(r.content.Cursor, 0), len(code))
	before, after := string(code[:cursor]), string(code[cursor:])
	switch r.kind {
	case "complete_request":
		prefix, matches := k.session.Complete(before)
		return object{
			"status": "ok", "matches": append([]string{}, matches...), "metadata": object{},
			"cursor_start": cursor - utf8.RuneCountInString(prefix), "cursor_end": cursor,
		}
	case "inspect_request":
		for _, name := range []string{nameAround(before, after), calleeOf(before)} {
			if page, found := k.session.Inspect(name); found {
				return object{"status": "ok", "found": true, "data": bundle(page), "metadata": object{}}
			}
		}
		return object{"status": "ok", "found": false, "data": object{}, "metadata": object{}}
	case "is_complete_request":
		if k.session.Incomplete(r.content.Code) {
			return object{"status": "incomplete", "indent": "  "}
		}
		return object{"status": "complete"}
	}
	return k.general(r)
}

// nameAround is the dotted name or the :command that the cursor touches.
func nameAround(before, after string) string {
	rest := strings.TrimRightFunc(before, func(r rune) bool { return r == '.' || syntax.InName(r) })
	name := before[len(rest):] + strings.TrimSuffix(after, strings.TrimLeftFunc(after, syntax.InName))
	if strings.TrimSpace(rest[strings.LastIndex(rest, "\n")+1:]) == ":" {
		return ":" + name
	}
	return name
}

// calleeOf is the name before the innermost parenthesis that is still open.
func calleeOf(before string) string {
	depth := 0
	for i := len(before) - 1; i >= 0; i-- {
		switch before[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth < 0 {
				return nameAround(before[:i], "")
			}
		}
	}
	return ""
}
