package clustertest_test

import (
	"testing"

	"escalier/clustering"
	"escalier/clustering/cdenstream"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
	"escalier/clustering/escalier"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
	"escalier/clustering/thesis"
)

func TestEveryAlgorithmConforms(t *testing.T) {
	quick := thesis.Defaults()
	quick.Population, quick.Generations = 30, 8
	refined := quick
	refined.Refine = true
	density := denstream.Defaults()
	constraints := cdenstream.Constraints{CannotLink: [][2]string{{"a", "b"}}}

	for name, fresh := range map[string]clustertest.Factory{
		"escalier":       func() clustering.Algorithm { return escalier.New() },
		"thesis":         func() clustering.Algorithm { return thesis.New(quick) },
		"thesis refined": func() clustering.Algorithm { return thesis.New(refined) },
		"denstream":      func() clustering.Algorithm { return denstream.New(density) },
		"sdstream":       func() clustering.Algorithm { return sdstream.New(sdstream.Defaults(), sdstream.DefaultTolerance) },
		"rdenstream":     func() clustering.Algorithm { return rdenstream.New(density, rdenstream.DefaultHistory) },
		"cdenstream":     func() clustering.Algorithm { return cdenstream.New(density, constraints) },
	} {
		t.Run(name, func(t *testing.T) { clustertest.Run(t, fresh) })
	}
}
