package setup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering/denstream"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
	"escalier/clustering/thesis"
	"escalier/config"
)

func TestSettingsHaveTheDefaultsOfTheLibrary(t *testing.T) {
	settings, err := config.New(nil)
	require.NoError(t, err)
	assert.Equal(t, thesis.Defaults(), thesisOptions(&settings.Algorithms))
	assert.Equal(t, denstream.Defaults(), densityOptions(&settings.Algorithms))
	assert.Equal(t, sdstream.Defaults().Horizon, settings.Last)
	assert.Equal(t, sdstream.DefaultTolerance, settings.HistogramError)
	assert.Equal(t, rdenstream.DefaultHistory, settings.History)
}

func TestAWrongParameterIsNamed(t *testing.T) {
	for _, c := range []struct {
		given map[string]string
		want  string
	}{
		{map[string]string{"algorithm": "escalier-thesis", "population": "1"}, "setting population: 1 is below"},
		{map[string]string{"algorithm": "escalier-thesis", "min-variance": "0.1"}, "setting max-variance: 0.05 is below min-variance"},
		{map[string]string{"algorithm": "denstream", "epsilon": "-1"}, "setting epsilon:"},
		{map[string]string{"algorithm": "denstream", "mu": "1", "beta": "0.2"}, "setting mu: beta (0.2) times mu (1) must exceed 1"},
		{map[string]string{"algorithm": "sdstream", "mu": "50", "last": "40"}, "setting mu: mu (50) must be below the horizon (40)"},
		{map[string]string{"algorithm": "denstream", "cannot-link": "1:2"}, "setting cannot-link: is a parameter of cdenstream"},
		{map[string]string{"generations": "5"}, "setting generations: is a parameter of escalier-thesis"},
		{map[string]string{"algorithm": "cdenstream", "must-link": "1:2:3"}, `setting must-link: "1:2:3" is not two sensors`},
		{
			map[string]string{"algorithm": "cdenstream", "must-link": "a:b, b|c:1", "cannot-link": "a|c:1"},
			`setting cannot-link: the cannot-link of "a" and "c:1" contradicts the must-links that join ["a" "b" "c:1"]`,
		},
	} {
		settings, err := config.New(c.given)
		if err == nil {
			_, err = Algorithm(settings)
		}
		assert.ErrorContains(t, err, c.want)
	}
}
