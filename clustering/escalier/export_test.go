package escalier

// NewWithGenerations returns the algorithm with another amount of evolution, for the ablation.
func NewWithGenerations(generations int) *Algorithm { return &Algorithm{generations: generations} }
