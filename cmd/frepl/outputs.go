package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl"
	"frepl/viz/report"
	"frepl/viz/text"
)

// outputKind is a kind of file that the command line names for frepl to write.
type outputKind struct {
	name    string
	endings []string
	// isOurs tells from its first bytes whether a file is an earlier output, which can be made again.
	isOurs func(start string) bool
}

var (
	profileOutput = outputKind{"profile", []string{".json"}, func(start string) bool {
		return strings.HasPrefix(start, `{"format":`) && strings.Contains(start, `"tilesPerIpu":`)
	}}
	traceOutput = outputKind{"trace", []string{".json"}, func(start string) bool {
		return strings.HasPrefix(start, `{"traceEvents":`) && strings.Contains(start, `"name":"simulated `)
	}}
	reportOutput = outputKind{"report", []string{".html", ".htm"}, report.IsPage}
)

// isForeign reports whether writing to path would destroy something that frepl cannot make again.
func (k outputKind) isForeign(path string) bool {
	const enough = 4096
	if path == "" || !repl.HasContent(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, enough))
	return err == nil && !k.isOurs(string(start)) // a folder is refused by the write
}

// check catches "--profile model.onnx", where an input's name was taken for the output's.
func (k outputKind) check(path string) error {
	if slices.Contains(k.endings, strings.ToLower(filepath.Ext(path))) || !k.isForeign(path) {
		return nil
	}
	return fault.New("%s already exists, and is no %s", path, k.name).
		WithFix("give the %s another name, such as OUT%s", k.name, k.endings[0])
}

// save writes an output, unless path is empty. It keeps a copy of any other file that it replaces.
func (a *app) save(k outputKind, path string, content func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	if k.isForeign(path) {
		return a.replaceAndKeep(path, content)
	}
	return files.WriteWhole(path, content)
}

func (a *app) replaceAndKeep(path string, content func(io.Writer) error) error {
	kept := repl.KeepReplaced(stateDir(), path)
	if kept == "" {
		return fault.New("%s already exists, and no copy of it can be kept", path).
			WithFix("use another name, or remove it")
	}
	if err := files.WriteWhole(path, content); err != nil {
		return err
	}
	_, _ = io.WriteString(a.console().Output().Stderr, text.OneLine("The old "+path+" is kept as "+kept)+"\n")
	return nil
}

// spare refuses to write any of the outputs over the input, which one slip in the order of arguments would do.
func spare(input string, outputs ...string) error {
	read, _ := os.Stat(input)
	for _, output := range outputs {
		if written, err := os.Stat(output); err == nil && written.Mode().IsRegular() && os.SameFile(read, written) {
			return fault.New("%s is the input, and the output would replace it", output).WithFix("give the output another name")
		}
	}
	return nil
}
