package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"frepl/internal/snapshot"
	"frepl/ipu/profile"
	"frepl/repl"
)

func commandsAndFlags(cmd *cobra.Command) []string {
	names := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		names = append(names, cmd.CommandPath()+" --"+flag.Name)
		if flag.Shorthand != "" {
			names = append(names, cmd.CommandPath()+" -"+flag.Shorthand)
		}
	})
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, commandsAndFlags(sub)...)
		}
	}
	return names
}

func jsonFields(path string, of reflect.Type) []string {
	switch of.Kind() {
	case reflect.Pointer:
		return jsonFields(path, of.Elem())
	case reflect.Slice:
		return jsonFields(path+"[]", of.Elem())
	case reflect.Struct:
		var names []string
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous {
				names = append(names, jsonFields(path, field.Type)...)
			} else if name != "" && name != "-" {
				names = append(names, jsonFields(path+"."+name, field.Type)...)
			}
		}
		return names
	}
	return []string{path + " " + of.Kind().String()}
}

func TestReleasedCommandsFlagsAndFieldsStay(t *testing.T) {
	root := (&app{settings: repl.SettingFlags()}).rootCommand()
	snapshot.CheckGrows(t, "testdata/released.list", append(commandsAndFlags(root), jsonFields("profile", reflect.TypeFor[profile.Profile]())...))
}
