// Command reproduce prints the tables of docs/thesis.md or docs/algorithms.md, and redraws the
// pictures of the latter. Run it from the repository's root, with ESCALIER_DATA naming the data
// directory that docs/eval.md describes.
//
//	go run ./internal/eval/reproduce thesis|algorithms
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"escalier/internal/eval"
	"escalier/internal/eval/suite"
)

func main() {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	pages := map[string][]func(){
		"thesis":     {gaussianTable, chameleonTable, randomRBFTable, intelTable, evolutionTable},
		"algorithms": {pictures, comparisonTable},
	}
	if len(os.Args) != 2 || pages[os.Args[1]] == nil {
		log.Fatal("usage: reproduce thesis|algorithms")
	}
	for _, section := range pages[os.Args[1]] {
		section()
	}
}

// must ends the program on an error.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load(set suite.Set) *eval.Dataset {
	directory := os.Getenv("ESCALIER_DATA")
	if directory == "" {
		log.Fatalf("set ESCALIER_DATA to the directory that holds %s: see docs/eval.md", set.File)
	}
	return must(set.Load(context.Background(), directory))
}

func run(set suite.Set, data *eval.Dataset, seed int, settings suite.Settings, observers ...eval.Observer) *eval.Report {
	return must(set.Run(context.Background(), data, seed, settings, observers...))
}

// header starts a Markdown table.
func header(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	row(columns...)
	fmt.Println("|---" + strings.Repeat("|--:", len(columns)-1) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// means averages the figures of the seeds from 1 to seeds, and writes them with that many decimals.
func means(seeds, decimals int, figures func(seed int) []float64) []string {
	sums := figures(1)
	for seed := 2; seed <= seeds; seed++ {
		for i, figure := range figures(seed) {
			sums[i] += figure
		}
	}
	var cells []string
	for _, sum := range sums {
		cells = append(cells, strconv.FormatFloat(sum/float64(seeds), 'f', decimals, 64))
	}
	return cells
}
