package jsbind

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/jsbind/rewrite"
	"frepl/jsbind/syntax"
)

// locals are the names that each file has for itself.
type locals struct {
	names  []string
	values []goja.Value
}

func (l *locals) add(name string, value goja.Value) {
	l.names, l.values = append(l.names, name), append(l.values, value)
}

// hide leaves out those that the user has declared in an earlier cell.
func (l *locals) hide(declared func(string) bool) {
	for i := len(l.names) - 1; i >= 0; i-- {
		if declared(l.names[i]) {
			l.names, l.values = slices.Delete(l.names, i, i+1), slices.Delete(l.values, i, i+1)
		}
	}
}

// fileLocals makes require and its kin for the file at an absolute path.
func (r *Runtime) fileLocals(path string, module *goja.Object) *locals {
	dir, l := filepath.Dir(path), &locals{}
	require := r.function("require", func(call goja.FunctionCall) goja.Value { return r.require(dir, call.Argument(0)) })
	put(require, "main", r.mainModule)
	l.add("require", require)
	l.add("module", module)
	l.add("exports", module.Get("exports"))
	l.add("__dirname", r.vm.ToValue(dir))
	l.add("__filename", r.vm.ToValue(path))
	l.add(syntax.FileURL, r.vm.ToValue(fileURL(path)))
	l.add(syntax.Importer, r.vm.ToValue(func(call goja.FunctionCall) goja.Value { return r.importNames(dir, call.Arguments) }))
	l.add(syntax.Follower, r.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		r.followExport(r.require(dir, call.Argument(0)), call.Argument(1).String(), call.Argument(2).String())
		return goja.Undefined()
	}))
	return l
}

func fileURL(path string) string {
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // on Windows it starts with a drive
	return (&url.URL{Scheme: "file", Path: rooted}).String()
}

func (r *Runtime) newModule() *goja.Object {
	module := r.vm.NewObject()
	put(module, "exports", r.vm.NewObject())
	return module
}

func (r *Runtime) require(dir string, request goja.Value) (exports goja.Value) {
	if f := fault.Catch(func() { exports = r.load(r.resolve(dir, request)).Get("exports") }); f != nil {
		r.throw(f)
	}
	if exports == nil {
		return goja.Undefined()
	}
	return exports
}

// resolve finds a local file as Node and TypeScript do.
func (r *Runtime) resolve(dir string, request goja.Value) string {
	name := request.String()
	if !goja.IsString(request) || name == "" {
		fault.New("require takes the path of a file").Throw()
	}
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	candidates := []string{
		path, path + ".js", path + ".ts", path + ".json", strings.TrimSuffix(path, ".js") + ".ts",
		filepath.Join(path, "index.js"), filepath.Join(path, "index.ts"),
	}
	i := slices.IndexFunc(candidates, func(candidate string) bool {
		info, err := os.Stat(r.options.Locate(candidate))
		return err == nil && info.Mode().IsRegular()
	})
	local := filepath.IsAbs(name) || strings.HasPrefix(name, ".")
	switch {
	case local && i >= 0:
		found, err := filepath.EvalSymlinks(candidates[i])
		fault.Check(err)
		return found
	case local:
		fault.New("cannot find %q: there is no file %s", name, displayPath(path)).Throw()
	case i >= 0:
		fault.New("cannot find %q", name).WithFix("a local file's path starts with a dot: %q", "./"+name).Throw()
	}
	fault.New("cannot load %q: only local files can be loaded, not Node's modules or packages", name).
		WithFix("fr.io reads and writes files, and fr.args holds the arguments").Throw()
	return ""
}

// displayPath is relative to the working directory, if the file is within it.
func displayPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative) // so that profiles from any system name the same lines
		}
	}
	return path
}

// load runs a file once. A file that is still running is given as it is, so that modules can form cycles.
func (r *Runtime) load(path string) *goja.Object {
	if module := r.modules[path]; module != nil {
		return module
	}
	text, err := files.ReadText(r.options.Locate(path))
	fault.Check(err)
	module, loaded := r.newModule(), false
	r.modules[path] = module
	r.log(change{module: path})
	defer func() {
		if !loaded {
			delete(r.modules, path)
		}
	}()

	cell := Cell{Name: displayPath(path), Text: text}
	if filepath.Ext(path) == ".json" {
		put(module, "exports", r.loadJSON(cell))
	} else {
		l := r.fileLocals(path, module)
		r.compile(cell, syntax.Module, func(parsed *syntax.Parsed) (*rewrite.Unit, error) {
			return rewrite.Module(parsed.Program, l.names)
		})(module.Get("exports"), l.values)
	}
	loaded = true
	return module
}

func (r *Runtime) loadJSON(file Cell) (value goja.Value) {
	text := r.vm.ToValue(syntax.Clean(file.Text))
	if exception := r.vm.Try(func() { value = r.parseJSON(goja.FunctionCall{Arguments: []goja.Value{text}}) }); exception != nil {
		fault.New("%s is not valid JSON: %s", file.Name, exception.Value()).Throw()
	}
	return value
}

// importNames is syntax.Importer.
func (r *Runtime) importNames(dir string, args []goja.Value) goja.Value {
	loaded := r.require(dir, args[0])
	exports, _ := loaded.(*goja.Object)
	if exports == nil || exports.Get("__esModule") == nil { // CommonJS or JSON: the whole is the default
		whole := r.vm.NewObject()
		if exports != nil && exports.ClassName() != "Array" {
			for _, key := range exports.Keys() {
				put(whole, key, exports.Get(key))
			}
		}
		put(whole, "default", loaded)
		exports = whole
	}
	for _, name := range args[1:] {
		if exports.Get(name.String()) == nil {
			r.throw(fault.New("%q does not export %s", args[0], name).WithFix("%s", didYouMean("", name.String(), exports.Keys())))
		}
	}
	return exports
}

// followExport is syntax.Follower. The names of a CommonJS or JSON file are copies, as in Node.
func (r *Runtime) followExport(loaded goja.Value, exported, local string) {
	exports, _ := loaded.(*goja.Object)
	if exports == nil || exports.Get("__esModule") == nil || exports.Get(exported) == nil {
		return
	}
	b := r.binding(local)
	b.export = func(goja.FunctionCall) goja.Value { return cmp.Or(exports.Get(exported), goja.Undefined()) }
	r.bind(b)
}
