package config

// Eval holds the settings of the eval command.
type Eval struct {
	NoiseLabel   string   `key:"noise-label" default:"noise" help:"Label of the readings that belong to no class."`
	Shuffle      bool     `key:"shuffle" default:"false" help:"Read the rows in a random order, which the seed decides, and without their times."`
	Plot         string   `key:"plot" help:"Picture to draw: a .png, .svg or .pdf file."`
	PlotFeatures []string `key:"plot-features" help:"The two features to draw the readings by (default: the first two)."`
}
