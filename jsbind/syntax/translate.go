package syntax

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
)

// Importer is the function that a cell's import statements call, as (path, ...names). It returns the
// module's exports with a default among them, and fails if one of the names is missing.
const Importer = "__import"

// Follower is called after it for each name, as (path, exported, local), so that the name sees the module's later assignments.
const Follower = "__follow"

// FileURL is the name that import.meta.url becomes.
const FileURL = "__url"

const maxNesting = 10_000

// translate makes text into JavaScript that goja has. A module becomes CommonJS. A cell keeps its
// import and export statements, because esbuild would rename what they declare.
func translate(text string, kind Kind, typeScript bool) (string, Map, *Error) {
	if Nesting(text) > maxNesting {
		return "", Map{}, &Error{Message: fmt.Sprintf("the code is nested more than %d levels deep", maxNesting), Line: 1, Column: 1}
	}
	options := esbuild.TransformOptions{
		Target:         esbuild.ES2022,
		Supported:      map[string]bool{"async-generator": false, "dynamic-import": false},
		Define:         map[string]string{"import.meta.dirname": "__dirname", "import.meta.filename": "__filename", "import.meta.url": FileURL},
		Sourcemap:      esbuild.SourceMapExternal,
		SourcesContent: esbuild.SourcesContentExclude,
		Charset:        esbuild.CharsetUTF8,
		LegalComments:  esbuild.LegalCommentsNone,
	}
	if typeScript {
		options.Loader = esbuild.LoaderTS
	}
	if kind == Module {
		options.Format = esbuild.FormatCommonJS
	} else {
		options.TsconfigRaw = `{"compilerOptions": {"verbatimModuleSyntax": true}}` // a later cell may use an import
	}
	result := esbuild.Transform(text, options)
	if len(result.Errors) > 0 {
		err := &Error{Message: result.Errors[0].Text, Line: 1, Column: 1}
		if strings.HasPrefix(err.Message, "Top-level await") {
			err.Message = "an imported file cannot await at its top level; export an async function, and await that in a cell"
		}
		if at := result.Errors[0].Location; at != nil {
			err.Line, err.Column = at.Line, at.Column+1
		}
		return "", Map{}, err
	}
	generated, _ := sourcemap.Parse("", result.Map) // fails only for a text with no code, which has no places
	return string(result.Code), Map{generated: generated}, nil
}

// WithoutTypes is a cell of TypeScript as JavaScript. One that has no types keeps its comments and layout.
func WithoutTypes(text string) (string, error) {
	code, _, err := translate(Clean(text), Cell, true)
	if err != nil {
		return "", err
	}
	if asJavaScript, _, err := translate(Clean(text), Cell, false); err == nil && asJavaScript == code {
		return text, nil
	}
	return strings.TrimSuffix(code, "\n"), nil
}

func parseTranslated(text string, kind Kind, typeScript bool) (*Parsed, *Error) {
	code, m, err := translate(text, kind, typeScript)
	if err != nil {
		return nil, err
	}
	// goja stops at each import or export in turn, and so finds them better than a search of the text would.
	for {
		parsed, err := parseScript(code, kind, m)
		if err == nil || err.offset > len(code) {
			return parsed, err
		}
		old, lowered := lowerModuleStatement(code[err.offset:], !typeScript)
		if old == "" {
			return nil, err
		}
		lowered += strings.Repeat("\n", strings.Count(old, "\n"))
		code = code[:err.offset] + lowered + code[err.offset+len(old):]
	}
}

// These match statements as esbuild prints them.
const modulePath = `("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')(?: (?:with|assert) \{[^}]*\})?;`

var (
	importStatement = regexp.MustCompile(`^import (?:([^\s,{*"']+),? )?(?:\* as (\S+) |\{([^}]*)\} )?(?:from )?` + modulePath)
	exportList      = regexp.MustCompile(`^export (?:\{[^}]*\}|\*(?: as \S+)?)(?: from ` + modulePath + `|;)`)
	exportKeywords  = regexp.MustCompile(`^export (?:default )?`)
	anonymous       = regexp.MustCompile(`^(?:(?:async )?function\*? ?\(|class (?:\{|extends )|\{)`)
)

// lowerModuleStatement turns the import or export at the start of code into a script's statement.
// A cell has nobody to export to. Types leave no trace in a module, so TypeScript's names are not checked.
func lowerModuleStatement(code string, checkNames bool) (old, lowered string) {
	if old := exportList.FindString(code); old != "" {
		return old, ";"
	}
	if old := exportKeywords.FindString(code); old != "" {
		if anonymous.MatchString(code[len(old):]) {
			return old, ";void          "
		}
		return old, ";" + strings.Repeat(" ", len(old)-1)
	}
	match := importStatement.FindStringSubmatch(code)
	if match == nil {
		return "", ""
	}
	defaultName, namespace, list, path := match[1], match[2], match[3], match[4]
	var properties []string
	arguments, follows := path, ""
	if defaultName != "" {
		list += ",default as " + defaultName
	}
	for item := range strings.SplitSeq(list, ",") {
		words := strings.Fields(item)
		if len(words) == 0 {
			continue
		}
		properties = append(properties, words[0]+": "+words[len(words)-1])
		follows += fmt.Sprintf(" void %s(%s, %q, %q);", Follower, path, strings.Trim(words[0], `"`), words[len(words)-1])
		if checkNames {
			arguments += ", " + strconv.Quote(strings.Trim(words[0], `"`))
		}
	}
	lowered = fmt.Sprintf("const {%s} = %s(%s)", strings.Join(properties, ", "), Importer, arguments)
	if namespace != "" {
		lowered += fmt.Sprintf(", %s = %s(%s)", namespace, Importer, path)
	}
	return match[0], lowered + ";" + follows
}
