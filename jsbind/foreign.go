package jsbind

import (
	"slices"
	"strings"
)

// counterparts says what stands here for names that people bring from Python and Node. A near spelling would mislead.
type counterparts []struct{ names, fix string }

func (c counterparts) fix(name string) string {
	for _, entry := range c {
		if slices.Contains(strings.Fields(entry.names), name) {
			return entry.fix
		}
	}
	return ""
}

var foreignGlobals = counterparts{
	{pythonModules, "tensors and their ops are in fr; :help fr lists them"},
	{"print", "console.log prints a value now, and fr.print prints a tensor whenever the program runs"},
	{"len", "a tensor has .shape, and an array has .length"},
	{"range", "fr.arange(n) makes a tensor, and fr.forN(n, body) loops on the device"},
	{"True False None", "JavaScript has true, false and null"},
	{"process", "fr.args holds the arguments, and an uncaught error ends a script with status 1"},
	{"fs open Buffer TextEncoder TextDecoder", "fr.io reads and writes files"},
	{"Intl", "toLocaleString and localeCompare take a locale and options"},
	{"setTimeout setInterval setImmediate fetch", "there are no timers and no network: a cell runs to its end"},
	{"ls cd pwd pip npm", "there is no shell here; Tab completes paths in strings, and __dirname is the folder"},
	{"clear cls", "Ctrl-L clears the screen, and :reset clears the cells"},
	{"In Out __", "_ is the last value shown, and :cells lists the code"},
	{"help", ":help lists the commands, and :help NAME explains a function"},
	{"exit quit", ":quit leaves the prompt"},
}
