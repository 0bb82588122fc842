// Package lab simulates the sensors of an office floor, for trying escalier without data.
package lab

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"escalier/schemas"
)

const (
	sensors = 48
	period  = 30 * time.Second
	// Length is the event time that the simulation covers, starting at midnight.
	Length = 72 * time.Hour

	// FailingSensor has a battery that runs down, and its thermometer then reads far too high.
	FailingSensor = "lab-17"
	// UnpluggedSensor stops reporting for some hours.
	UnpluggedSensor = "lab-31"

	batteryFails         = 44 * time.Hour
	unplugged, pluggedIn = 30 * time.Hour, 36 * time.Hour
)

// A room has a climate by night, and a change to it by day.
type room struct{ temperature, humidity, light, warming, drying, lighting float64 }

var rooms = []room{
	{temperature: 19, humidity: 44, light: 5, warming: 3, drying: 5, lighting: 420},    // offices
	{temperature: 16.5, humidity: 52, light: 5, warming: 9, drying: 18, lighting: 900}, // atrium
	{temperature: 27, humidity: 28, light: 150},                                        // server room
}

// A Lab yields its readings in time order, the same ones each time.
type Lab struct {
	start   time.Time
	elapsed time.Duration
	rows    int64
	random  *rand.Rand
}

// New returns a lab whose first day begins at start.
func New(start time.Time) *Lab {
	return &Lab{start: start, random: rand.New(rand.NewPCG(1, 2))}
}

// Recent returns a lab whose last day was yesterday.
func Recent() *Lab { return New(time.Now().UTC().Truncate(24 * time.Hour).Add(-Length)) }

// Features names the values of a reading.
func (*Lab) Features() []string { return []string{"humidity", "light", "temperature", "voltage"} }

// Text returns nothing, since no reading is rejected.
func (*Lab) Text(int) []byte { return nil }

// Next fills the batch with one reading of each sensor, or returns io.EOF.
func (l *Lab) Next(batch *schemas.Batch) error {
	batch.Reset()
	if l.elapsed >= Length {
		return io.EOF
	}
	for i := range sensors {
		name := fmt.Sprintf("lab-%02d", i+1)
		if name == UnpluggedSensor && l.elapsed >= unplugged && l.elapsed < pluggedIn {
			continue
		}
		l.rows++
		batch.Records = append(batch.Records, schemas.Record{Offset: l.rows, Key: []byte(name), Readings: 1})
		batch.Sensors = append(batch.Sensors, []byte(name))
		batch.Times = append(batch.Times, l.start.Add(l.elapsed+period*time.Duration(i)/sensors).UnixMicro())
		batch.Values = append(batch.Values, l.measure(rooms[i%len(rooms)], name == FailingSensor)...)
	}
	l.elapsed += period
	return nil
}

func (l *Lab) measure(r room, failing bool) []float64 {
	hour := math.Mod(l.elapsed.Hours(), 24)
	day := ramp(hour, 6, 9) - ramp(hour, 17, 20)
	temperature, voltage := r.temperature+day*r.warming, 2.7
	if failing {
		drained := ramp((l.elapsed - batteryFails).Hours(), 0, 6)
		voltage -= 0.45 * drained
		temperature += 100 * ramp(drained, 0.2, 1)
	}
	return []float64{
		l.noisy(r.humidity-day*r.drying, 0.7), math.Abs(l.noisy(r.light+day*r.lighting, 4+day*r.lighting/40)),
		l.noisy(temperature, 0.3), l.noisy(voltage, 0.02),
	}
}

// ramp rises from 0 to 1 as x goes from low to high.
func ramp(x, low, high float64) float64 { return min(max((x-low)/(high-low), 0), 1) }

func (l *Lab) noisy(value, deviation float64) float64 {
	return math.Round((value+deviation*l.random.NormFloat64())*1000) / 1000
}
