package syntax

import (
	"slices"
	"strings"
)

// significant is the tokens of code, without its spaces and comments.
func significant(code string) (tokens []string) {
	var l Lexer
	l.Scan(code, func(kind Kind, token string) {
		if kind != Space && kind != Comment {
			tokens = append(tokens, token)
		}
	})
	return tokens
}

// innermostOpen is the index of the last bracket among tokens that is not closed, or -1.
func innermostOpen(tokens []string) int {
	depth := 0
	for i, token := range slices.Backward(tokens) {
		switch token {
		case ")", "]", "}":
			depth++
		case "(", "[", "{":
			if depth == 0 {
				return i
			}
			depth--
		default:
			if strings.HasSuffix(token, "${") { // it opens a hole in a template
				depth--
			}
		}
	}
	return -1
}

// LastMethodCalled is "run" for code that ends in p.run(…), and empty for code that does not end in a method's call.
func LastMethodCalled(code string) string {
	tokens := significant(code)
	if len(tokens) > 0 && tokens[len(tokens)-1] == ";" {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 || tokens[len(tokens)-1] != ")" {
		return ""
	}
	if open := innermostOpen(tokens[:len(tokens)-1]); open >= 2 && tokens[open-2] == "." {
		return tokens[open-1]
	}
	return ""
}

// OptionAt reports whether code ends where a key belongs, in an object that is an argument of a call. It gives the
// dotted name of the function, and the keys that the object already has.
func OptionAt(code string) (callee string, given []string, ok bool) {
	tokens := significant(code)
	brace := innermostOpen(tokens)
	if brace < 2 || tokens[brace] != "{" || !startsItem(tokens, len(tokens), "{") || !startsItem(tokens, brace, "(") {
		return "", nil, false
	}
	call := innermostOpen(tokens[:brace])
	if call < 1 || tokens[call] != "(" {
		return "", nil, false
	}
	callee = tokens[call-1]
	for i := call - 2; i >= 1 && tokens[i] == "."; i -= 2 {
		callee = tokens[i-1] + "." + callee
	}
	for i := brace + 1; i < len(tokens); i++ {
		if startsItem(tokens, i, "{") && innermostOpen(tokens[brace:i]) == 0 {
			given = append(given, tokens[i])
		}
	}
	return callee, given, true
}

// startsItem reports whether the token at an index comes first after a bracket, or after a comma.
func startsItem(tokens []string, index int, bracket string) bool {
	return tokens[index-1] == bracket || tokens[index-1] == ","
}

// OpenLine is the start of the line that holds the innermost bracket which code leaves open, or -1 if there is none.
// inText says that code ends inside a template or a comment, where spaces are part of the text.
func OpenLine(code string) (start int, inText bool) {
	var l Lexer
	var starts []int
	at := 0
	l.Scan(code, func(_ Kind, token string) {
		for len(starts) < len(l.open) {
			starts = append(starts, strings.LastIndex(code[:at], "\n")+1)
		}
		starts = starts[:len(l.open)]
		at += len(token)
	})
	inText = l.inComment || l.innermost() == '`'
	if len(starts) == 0 {
		return -1, inText
	}
	return starts[len(starts)-1], inText
}
