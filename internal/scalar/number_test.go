package scalar_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/scalar"
)

// padded returns text with digits behind its end, which a parser that reads words must not see.
func padded(text string) []byte { return []byte(text + "12345678")[:len(text)] }

func TestNumbers(t *testing.T) {
	for notation, cases := range map[scalar.Notation]map[string]float64{
		scalar.Point: {"0": 0, "-12.5": -12.5, "+3": 3, ".5": 0.5, "5.": 5, "3.07716e-15": 3.07716e-15, "1E+03": 1000,
			"−4.25": -4.25, "1,234.5": 1234.5, "1'234'567": 1234567, "12345678": 12345678, "0.1234567890123456789": 0.1234567890123456789},
		scalar.Comma: {"2,6": 2.6, "-0,7578": -0.7578, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1,5e3": 1500},
	} {
		for text, want := range cases {
			got, ok := notation.Parse(padded(text))
			assert.True(t, ok, text)
			assert.Equal(t, want, got, text)
		}
	}
}

func TestWhatIsNotANumber(t *testing.T) {
	for _, text := range []string{"abc", ".", "1.2.3", "1,5", "0,123", "12,34.5", "1234,567", "1.5,000", "5-", "(5)", "--5", "21.5 °C", "inf", "1e999", "0x10", "1_000", "１２"} {
		_, ok := scalar.Point.Parse(padded(text))
		assert.False(t, ok, text)
	}
	_, ok := scalar.Comma.Parse(padded("12.5"))
	assert.False(t, ok)
}

func TestMissingValuesAreNaN(t *testing.T) {
	for _, text := range []string{"", " ", "NA", "n/a", "NaN", "NULL", "?", "-", "#N/A", "unavailable"} {
		x, ok := scalar.Point.Parse(padded(text))
		assert.True(t, ok && math.IsNaN(x), text)
	}
}

func TestNumbersAreRoundedAsStrconvRoundsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		text := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(9)), 'f', random.IntN(9), 64)
		want, _ := strconv.ParseFloat(text, 64)
		byPoint, _ := scalar.Point.Parse(padded(text))
		byComma, _ := scalar.Comma.Parse(padded(strings.Replace(text, ".", ",", 1)))
		if byPoint != want || byComma != want {
			t.Fatalf("%s is read as %v and %v", text, byPoint, byComma)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"-1.5", "12345678", "1e3", "1,234.5", "./", "NaN"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := scalar.Point.Parse(padded(text))
		require.False(t, ok && math.IsInf(got, 0))
		if strings.Trim(text, "0123456789.eE+-") != "" || strings.Count(text, ".") > 1 || scalar.IsMissing([]byte(text)) {
			exact, exactOK := scalar.Point.Parse([]byte(text)[:len(text):len(text)])
			require.Equal(t, exactOK, ok)
			require.True(t, !ok || math.Float64bits(exact) == math.Float64bits(got))
			return
		}
		want, err := strconv.ParseFloat(text, 64)
		require.Equal(t, err == nil, ok)
		require.True(t, !ok || want == got)
	})
}

func TestUnits(t *testing.T) {
	for text, unit := range map[string]string{"21.5 °C": "°C", "-3,5°C": "°C", "40%": "%", "3.3V": "V", "7 µg/m³": "µg/m³", "4B": "", "1,x": "", "1.5e3": "", "2024-01-31": ""} {
		assert.Equal(t, unit, string(scalar.UnitOf([]byte(text))), text)
	}
}
