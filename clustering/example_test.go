package clustering_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"escalier/clustering"
	"escalier/clustering/escalier"
)

// Two rooms report temperature and humidity, until some sensors in the second one overheat.
func Example() {
	model, err := clustering.New(escalier.New(), 2, clustering.Options{})
	if err != nil {
		log.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for window := 1; window <= 6; window++ {
		var values []float64
		for sensor := range 1000 {
			temperature, humidity := 19.0, 45.0
			if sensor >= 600 {
				temperature, humidity = 27, 30
			}
			if sensor >= 950 && window >= 5 {
				temperature = 122
			}
			values = append(values, temperature+0.3*rng.NormFloat64(), humidity+rng.NormFloat64())
		}
		result, err := model.Learn(clustering.Window{Values: values})
		if err != nil {
			log.Fatal(err)
		}
		for _, t := range result.Transitions {
			fmt.Printf("window %d: cluster %d %s at %.0f\n", window, t.Cluster.ID, t.Kind, t.Cluster.Center)
		}
	}
	fmt.Println(model.Score([]float64{19, 45}).Outlier, model.Score([]float64{19, 90}).Outlier)
	// Output:
	// window 1: cluster 1 appeared at [19 45]
	// window 1: cluster 2 appeared at [27 30]
	// window 5: cluster 3 appeared at [122 30]
	// false true
}
