package config

import (
	"reflect"
	"time"

	"github.com/spf13/pflag"
)

// AddFlags declares --config and a flag for each setting of the sections.
func AddFlags(flags *pflag.FlagSet, sections ...Section) {
	flags.SortFlags = false
	flags.String(configKey, "", "YAML `FILE` of settings.")
	for _, d := range new(Settings).declarations() {
		switch {
		case !d.in(sections):
		case d.isSecret():
			flags.String(d.fileKey(), "", "`FILE` that holds "+variable(d.key)+". "+d.help())
		case d.field.Kind() == reflect.Bool:
			flags.Bool(d.key, d.tag.Get("default") == "true", d.help())
		default:
			flags.Var(&textFlag{declaration: d, text: d.tag.Get("default")}, d.key, d.help())
		}
	}
}

// A textFlag keeps what was typed, so that every source of settings goes through one parser.
type textFlag struct {
	declaration
	text  string
	given bool
}

func (f *textFlag) String() string { return f.text }

func (f *textFlag) Set(text string) error {
	if f.given && f.isList() {
		text = f.text + "," + text
	}
	f.text, f.given = text, true
	return nil
}

func (f *textFlag) Type() string {
	switch {
	case f.isList():
		return "LIST"
	case f.field.Type() == reflect.TypeFor[time.Duration]():
		return "DURATION"
	case f.field.CanInt(), f.field.CanUint(), f.field.CanFloat():
		return "NUMBER"
	}
	return "VALUE"
}
