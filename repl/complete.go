package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"frepl/core"
	"frepl/repl/syntax"
)

// Complete lists the words that could end text, which is the input up to the cursor. Each candidate
// starts with prefix, the part already typed. It runs none of the user's code.
func (s *Session) Complete(text string) (prefix string, candidates []string) {
	line := strings.TrimLeft(text[strings.LastIndex(text, "\n")+1:], " \t")
	name, arg, spaced := strings.Cut(line, " ")
	if !isCommand(line) || s.Incomplete(strings.TrimSuffix(text, line)) {
		return s.completeCode(text)
	}
	found := s.find(name)
	arg = strings.TrimLeft(arg, " ")
	switch {
	case !spaced:
		return startingWith(name, s.commandNames())
	case found == nil:
		return "", nil
	case found.flags != nil:
		return completeFlagOrPath(found.flags(), flagWords(arg))
	case strings.Contains(found.params, "FILE"):
		return completePath(strings.TrimLeft(arg, `"'`))
	case strings.Contains(found.params, "FLAGS"):
		return completeFlag(SettingFlags(), flagWords(arg))
	case strings.Contains(found.params, "EXPR"), strings.Contains(found.params, "CODE"):
		return s.completeCode(arg)
	case found.choices != nil:
		return startingWith(arg, found.choices(s))
	}
	return "", nil
}

// completeCode completes a path inside a string, and a name outside one.
func (s *Session) completeCode(code string) (string, []string) {
	var lexer syntax.Lexer
	var kind syntax.Kind
	var last string
	lexer.Scan(code, func(k syntax.Kind, token string) { kind, last = k, token })
	switch {
	case kind == syntax.Comment:
		return "", nil
	case kind == syntax.Text && strings.ContainsAny(last[:1], `"'`) && !strings.HasSuffix(last[1:], last[:1]):
		return completePath(last[1:])
	}
	if typed, keys := s.completeOption(code); len(keys) > 0 {
		return typed, keys
	}
	return startingWith(s.live.js.Complete(code))
}

// completeOption offers the keys of a function's options, inside their braces.
func (s *Session) completeOption(code string) (typed string, keys []string) {
	before := strings.TrimRightFunc(code, syntax.InName)
	callee, given, ok := syntax.OptionAt(before)
	if !ok {
		return "", nil
	}
	if _, ownFunction := s.live.js.Lookup(callee); ownFunction {
		return "", nil
	}
	for _, decl := range namedBy(s.live.js.Decls(), callee) {
		keys = append(keys, decl.Options...)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(given, key) })
	return startingWith(code[len(before):], keys)
}

func completePath(typed string) (string, []string) {
	dir, prefix := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(dir))) // no folder, no candidates
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if name[0] != '.' || prefix != "" {
			names = append(names, name)
		}
	}
	return startingWith(prefix, names)
}

// flagWords gives at least two, of which the last is being typed.
func flagWords(arg string) []string { return strings.Split(" "+strings.ReplaceAll(arg, "=", " "), " ") }

func completeFlagOrPath(flags *pflag.FlagSet, words []string) (string, []string) {
	typed := words[len(words)-1]
	if strings.HasPrefix(typed, "-") || words[len(words)-2] == "--target" {
		return completeFlag(flags, words)
	}
	return completePath(typed)
}

func completeFlag(flags *pflag.FlagSet, words []string) (string, []string) {
	typed := words[len(words)-1]
	if words[len(words)-2] == "--target" {
		return startingWith(typed, core.TargetNames())
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return startingWith(typed, names)
}

// startingWith also leaves out the words with control characters, which a terminal would obey.
func startingWith(prefix string, words []string) (string, []string) {
	words = slices.DeleteFunc(words, func(word string) bool {
		return !strings.HasPrefix(word, prefix) || strings.ContainsFunc(word, unicode.IsControl)
	})
	slices.Sort(words)
	return prefix, slices.Compact(words)
}
