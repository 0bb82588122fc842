//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
)

const (
	tunedPath = "bench/tuned.json"
	// searchRows caps the streams while searching MOA's settings.
	searchRows = 20_000
	riverPeer  = "River"
)

var moaPeers = []string{"ClusTree", "CluStream", "DenStream"}

// tuned holds the options of each peer, by set and then by peer.
type tuned map[string]map[string]string

func readTuned() (t tuned) {
	check(json.Unmarshal(must(os.ReadFile(tunedPath)), &t))
	return t
}

func (t tuned) of(s stream, peer string) string {
	if t[s.name][peer] == "" {
		check(fmt.Errorf("%s has no settings for %s on %s: run with -tune", tunedPath, peer, s.name))
	}
	return t[s.name][peer]
}

// tune fills each gap in the file with the candidate of highest ARI.
func (b *bench) tune() {
	t := readTuned()
	for _, set := range sets {
		if len(t[set.Name]) > len(moaPeers) {
			continue
		}
		if t[set.Name] == nil {
			t[set.Name] = map[string]string{}
		}
		s := b.stream(set).first(searchRows)
		for _, peer := range slices.Concat(moaPeers, []string{riverPeer}) {
			if peer == riverPeer {
				s = s.first(riverRows)
			}
			if t[s.name][peer] == "" {
				t[s.name][peer] = b.search(s, peer)
				check(os.WriteFile(tunedPath, append(must(json.MarshalIndent(t, "", "  ")), '\n'), 0o644))
			}
		}
	}
}

func (b *bench) search(s stream, peer string) (best string) {
	highest := math.Inf(-1)
	for _, settings := range candidates(s, peer) {
		got := b.theirs(s, peer, settings, 0)
		log.Printf("%s, %s %s: ARI %.3f, rate %s", s.name, peer, settings, got.ari, figure(got.rate))
		if got.ari > highest {
			best, highest = settings, got.ari
		}
	}
	return best
}

// candidates is a small grid. Horizons follow the window, and radii the unit cube's diagonal.
func candidates(s stream, peer string) (all []string) {
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	diagonal := math.Sqrt(float64(s.features))
	switch peer {
	case "ClusTree":
		for _, horizon := range []int{s.window / 4, s.window, 4 * s.window} {
			add("-h %d -H 4", horizon)
			add("-h %d -H 6", horizon)
		}
	case "CluStream":
		for _, horizon := range []int{s.window / 2, 4 * s.window} {
			add("-h %d -m 100 -t 2", horizon)
			add("-h %d -m 200 -t 2", horizon)
		}
	case "DenStream":
		for _, share := range []float64{0.0025, 0.005, 0.01, 0.014, 0.02, 0.04} {
			add("-e %.2g -m 1 -b 0.2 -o 2 -s %d", share*diagonal, s.window/10)
		}
	case riverPeer:
		add("STREAMKMeans chunk_size=100 halflife=0.1 sigma=0.2")
		for _, share := range []float64{0.0125, 0.025, 0.05, 0.1} {
			add("DBSTREAM clustering_threshold=%.3f fading_factor=0.001 cleanup_interval=100", share*diagonal)
		}
	}
	return all
}
