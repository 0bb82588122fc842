package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"time"

	"escalier/clustering"
	"escalier/internal/sensors"
	"escalier/schemas"
)

func (c *Closed) addTransitions(transitions []clustering.Transition) {
	for _, t := range transitions {
		cluster := c.describe(t.Cluster)
		cluster.Spread = schemas.NamedValues(c.Features, t.Cluster.Spread)
		c.Events = append(c.Events, schemas.Event{
			Type: "cluster." + string(t.Kind), Cluster: &cluster, Parents: ids(t.Parents), Children: ids(t.Children),
		})
	}
}

func (c *Closed) describe(cluster clustering.Cluster) schemas.Cluster {
	return schemas.Cluster{ClusterID: int64(cluster.ID), Center: schemas.NamedValues(c.Features, cluster.Center), Size: int64(cluster.Size)}
}

func ids(clusters []clustering.ClusterID) (plain []int64) {
	for _, id := range clusters {
		plain = append(plain, int64(id))
	}
	return plain
}

func (c *Closed) addFindings(findings []sensors.Finding) {
	for _, finding := range findings {
		blamed := make([]string, len(finding.Blamed))
		for i, feature := range finding.Blamed {
			blamed[i] = c.Features[feature]
		}
		c.Events = append(c.Events, schemas.Event{Type: "sensor." + string(finding.Kind), Finding: &schemas.Finding{
			Sensor: finding.Sensor, Reading: schemas.NamedValues(c.Features, finding.Reading), Score: finding.Score, Features: blamed,
		}})
	}
}

func (c *Closed) addSummary(input tally, late int, note string) {
	summary := &schemas.Summary{
		Records: input.records, Rejected: input.rejected, Readings: int64(len(c.rows)), Late: int64(late),
		Clusters: make([]schemas.Cluster, len(c.Clusters)), Offsets: input.offsets, Note: note,
	}
	for i, cluster := range c.Clusters {
		summary.Clusters[i] = c.describe(cluster)
	}
	for _, assignment := range c.Assignments {
		if assignment.Outlier {
			summary.Outliers++
		}
	}
	c.Events = append(c.Events, schemas.Event{Type: schemas.WindowClosed, Summary: summary})
}

func note(result clustering.Result) string {
	if result.Reason == "" {
		return strings.Join(result.Warnings, "; ")
	}
	return strings.Join(append([]string{result.Reason}, result.Warnings...), "; ")
}

// maxWarnings keeps thousands of models from flooding the log. Every window's note still has its own.
const maxWarnings = 16

func (p *Pipeline) firstWarnings(warnings []string) []string {
	known := len(p.warned)
	for _, warning := range warnings {
		if len(p.warned) < maxWarnings && !slices.Contains(p.warned, warning) {
			p.warned = append(p.warned, warning)
		}
	}
	return p.warned[known:]
}

// digestWindow folds a window into the hash of all that the model has been given. With the settings,
// that determines every event, so ids differ when a topic is recreated with other records.
func (s *stream) digestWindow(c *Closed, input tally) {
	digest := s.digest
	fold := func(word uint64) {
		digest = (digest ^ word) * 0x9E3779B97F4A7C15
		digest ^= digest >> 32
	}
	for _, r := range input.offsets {
		fold(uint64(r.Partition))
		fold(uint64(r.First))
		fold(uint64(r.Last))
	}
	for _, r := range c.rows {
		fold(uint64(r.time) + uint64(r.sensor)<<48)
	}
	for _, value := range c.Values {
		if !math.IsNaN(value) {
			fold(math.Float64bits(value))
		}
	}
	fold(uint64(input.rejected))
	fold(uint64(s.model.NextID()))
	s.digest = digest
}

// publish completes the events and hands them to the sink.
func (s *stream) publish(c *Closed, when *time.Time) error {
	var scratch [256]byte
	for i := range c.Events {
		event := &c.Events[i]
		event.Model, event.Window, event.Time = s.name, s.number, when
		identity := binary.LittleEndian.AppendUint64(scratch[:0], s.digest)
		identity = binary.AppendVarint(binary.AppendVarint(identity, s.number), int64(i))
		for _, text := range []string{s.pipeline.options.Fingerprint, s.name, event.Type, event.Subject()} {
			identity = append(binary.AppendVarint(identity, int64(len(text))), text...)
		}
		sum := sha256.Sum256(identity)
		event.ID = hex.EncodeToString(sum[:16])
	}
	return s.pipeline.sink(c)
}
