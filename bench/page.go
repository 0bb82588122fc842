//go:build integration

package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const pagePath = "docs/benchmarks.md"

// replaceSection puts text between the page's comments "name" and "/name".
func replaceSection(page []byte, name, text string) ([]byte, error) {
	opening, closing := []byte("<!-- "+name+" -->\n"), []byte("<!-- /"+name+" -->")
	before, rest, _ := bytes.Cut(page, opening)
	_, after, found := bytes.Cut(rest, closing)
	if !found {
		return nil, fmt.Errorf("%s has no place marked for %s", pagePath, name)
	}
	return slices.Concat(before, opening, []byte(text), closing, after), nil
}

// A table is Markdown.
type table struct{ strings.Builder }

// newTable begins a table whose first few columns hold words, and the others figures.
func newTable(words int, headings ...string) *table {
	t := &table{}
	t.row(headings...)
	fmt.Fprintf(t, "|%s%s\n", strings.Repeat("---|", words), strings.Repeat("--:|", len(headings)-words))
	return t
}

func (t *table) row(cells ...string) { fmt.Fprintf(t, "| %s |\n", strings.Join(cells, " | ")) }

// figure rounds to about three digits, and abbreviates thousands and millions.
func figure(x float64) string {
	switch {
	case x >= 999.5e3:
		return figure(x/1e6) + "M"
	case x >= 999.5:
		return figure(x/1e3) + "k"
	case x >= 99.95:
		return fmt.Sprintf("%.0f", x)
	case x >= 9.995:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func ratio(a, b float64) string      { return figure(a/b) + "×" }
func seconds(s float64) string       { return figure(s) + " s" }
func mebibytes(bytes float64) string { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
