// Command digest prints a hash of every result and state that each algorithm gives on a few streams.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"math"
	"slices"

	"escalier/clustering"
	"escalier/clustering/cdenstream"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
	"escalier/clustering/escalier"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
	"escalier/clustering/thesis"
)

func main() {
	quick, density := thesis.Defaults(), denstream.Defaults()
	quick.Population, quick.Generations, quick.Refine = 20, 4, true
	for _, algorithm := range []clustering.Algorithm{
		escalier.New(),
		thesis.New(quick),
		denstream.New(density),
		sdstream.New(density, sdstream.DefaultTolerance),
		rdenstream.New(density, rdenstream.DefaultHistory),
		cdenstream.New(density, cdenstream.Constraints{CannotLink: [][2]string{{"a", "b"}}}),
	} {
		for granularity, features := range []int{2, 7, 3} {
			digest(algorithm, stream(features), granularity-1)
		}
	}
}

// stream has noise, drift, a quantised feature and missing values.
func stream(features int) clustertest.Stream {
	at := func(x float64) []float64 { return slices.Repeat([]float64{x}, features) }
	shapes := []clustertest.Shape{clustertest.Blob(1, at(0)...), clustertest.Blob(2, at(9)...), clustertest.Box(at(-9), at(30))}
	return clustertest.Draw(1, 6000, shapes...).Map(func(row, feature int, x float64) float64 {
		switch {
		case row%50 == feature:
			return math.NaN()
		case feature == 1:
			return math.Round(x)
		}
		return x + float64(max(0, row-3000))/300
	})
}

func digest(algorithm clustering.Algorithm, stream clustertest.Stream, granularity int) {
	model, err := clustering.New(algorithm, stream.Features, clustering.Options{Granularity: granularity})
	if err != nil {
		log.Fatal(err)
	}
	hash := sha256.New()
	for _, window := range stream.Windows(750) {
		result, err := model.Learn(window)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprint(hash, result)
	}
	fmt.Fprint(hash, model.Snapshot())
	fmt.Printf("%T, %d features: %x\n", algorithm, stream.Features, hash.Sum(nil))
}
