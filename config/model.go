package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// Model chooses the algorithm and what it sees.
type Model struct {
	Algorithm   string  `key:"algorithm" default:"escalier" oneof:"escalier escalier-thesis denstream sdstream rdenstream cdenstream" help:"Clustering algorithm."`
	Granularity int     `key:"granularity" default:"0" min:"-3" max:"3" help:"Coarser (below 0) or finer (above 0) clusters."`
	Seed        uint64  `key:"seed" default:"1" help:"Seed of the random source. The same seed and input give the same output."`
	Scales      []Scale `key:"scale" help:"Scales to use instead of learnt ones: FEATURE=RANGE in the feature's own unit, FEATURE=off, or off for all."`
}

// A Scale fixes the range that counts as one unit of distance.
type Scale struct {
	// Feature is empty for every feature that has no Scale of its own.
	Feature string
	Range   float64
}

// UnmarshalText reads [FEATURE=]RANGE, where the range "off" is 1.
func (s *Scale) UnmarshalText(text []byte) (err error) {
	value := string(text)
	if at := strings.LastIndexByte(value, '='); at >= 0 {
		s.Feature, value = value[:at], value[at+1:]
	}
	if strings.EqualFold(value, "off") {
		value = "1"
	}
	if s.Range, err = strconv.ParseFloat(value, 64); err != nil || !(s.Range > 0) || math.IsInf(s.Range, 0) {
		return errors.New("is not FEATURE=RANGE with a positive range, FEATURE=off or off")
	}
	return nil
}

// Sensors holds the settings of sensor events.
type Sensors struct {
	SilentAfter time.Duration `key:"silent-after" default:"0" min:"0" help:"Event time without a reading after which a sensor is silent (0: learnt from its own gaps)."`
	MaxSensors  int           `key:"max-sensors" default:"100000" min:"1" help:"Most sensors that one model follows. Past it, the longest unheard are forgotten."`
}

// Keys bounds the models of --scope key.
type Keys struct {
	MaxKeys   int           `key:"max-keys" default:"10000" min:"1" help:"Most models per input partition under --scope key. Records of further keys go to the dead-letter topic."`
	KeyExpiry time.Duration `key:"key-expiry" default:"168h" min:"0" help:"Event time without a record after which a key's model is dropped (0: never)."`
}
