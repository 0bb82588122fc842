package config

import (
	"errors"
	"net"
	"strconv"
	"strings"
	"time"
)

// Range says which part of a topic is read.
type Range struct {
	From     Start `key:"from" default:"earliest" help:"Where to begin without saved offsets: earliest, latest, a date or an RFC 3339 time."`
	UntilEnd bool  `key:"until-end" help:"Exit after reading what the topic held at the start."`
}

// A Start is a place in a topic. The zero value is the earliest.
type Start struct {
	Latest bool
	// Time is compared with the records' Kafka timestamps.
	Time time.Time
}

// UnmarshalText reads earliest, latest, an RFC 3339 time, or a date, which is midnight UTC.
func (s *Start) UnmarshalText(text []byte) error {
	if *s = (Start{Latest: string(text) == "latest"}); s.Latest || string(text) == "earliest" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if moment, err := time.Parse(layout, string(text)); err == nil {
			s.Time = moment
			return nil
		}
	}
	return errors.New("is not earliest, latest, a date or a time such as 2004-03-01T12:00:00Z")
}

// Replay holds the settings of replay.
type Replay struct {
	Speed      Speed `key:"speed" help:"Pace by the readings' times, such as 3600x for an hour a second (default: as fast as possible)."`
	Partitions int   `key:"partitions" default:"1" min:"1" max:"10000" help:"Partitions of the input topic, if replay creates it."`
}

// Simulation lets replay do without a file.
type Simulation struct {
	Simulated bool `key:"simulated" help:"Replay the simulated lab of demo instead of a file."`
}

// A Speed is a multiple of real time. Zero is no limit.
type Speed float64

// UnmarshalText reads a factor, with or without its x, or max.
func (s *Speed) UnmarshalText(text []byte) error {
	if *s = 0; string(text) == "max" {
		return nil
	}
	factor, err := strconv.ParseFloat(strings.TrimSuffix(string(text), "x"), 64)
	if err != nil || !(factor >= 0) {
		return errors.New("is not a factor such as 1x or 3600x, or max")
	}
	*s = Speed(factor)
	return nil
}

// Tail holds the choice of output that tail shares with other commands.
type Tail struct {
	JSON bool `key:"json" help:"Print JSON rather than text for people."`
}

// Broker holds the settings of the embedded broker.
type Broker struct {
	Listen string `key:"listen" default:"127.0.0.1:9092" help:"Address of the embedded broker, as HOST:PORT."`
}

func (b *Broker) settle() error {
	if _, _, err := net.SplitHostPort(b.Listen); err != nil {
		return Invalid("listen", "%q is not HOST:PORT", b.Listen)
	}
	return nil
}
