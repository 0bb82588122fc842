package config

import (
	"fmt"
	"reflect"
	"strings"
)

// Reference returns every setting as Markdown, a table per section.
func Reference() string {
	var page strings.Builder
	declarations := new(Settings).declarations()
	for section := range reflect.TypeFor[Settings]().Fields() {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Default | Meaning |\n|---|---|---|\n", section.Tag.Get("title"))
		for _, d := range declarations {
			if d.section != section.Type {
				continue
			}
			value := d.tag.Get("default")
			if value != "" {
				value = "`" + value + "`"
			}
			help := strings.ReplaceAll(d.help(), "|", `\|`)
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", strings.Join(d.keys(), "`, `"), value, help)
		}
	}
	return page.String()
}
