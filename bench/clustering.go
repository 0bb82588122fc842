//go:build integration

package main

import (
	"fmt"
	"strings"

	"escalier/internal/eval/suite"
)

const (
	// timedSeconds is the least CPU time over which a learner's rate is taken.
	timedSeconds = 1
	// riverRows caps the streams for River, which would take minutes over the long ones.
	riverRows = 10_000
)

func (b *bench) ours(s stream, algorithm string) score {
	return b.learn([]string{b.build("./bench/learner")}, s, s.raw, timedSeconds, algorithm)
}

// theirs runs a peer with a line of tuned.json.
func (b *bench) theirs(s stream, peer, settings string, cpuSeconds int) score {
	if peer == riverPeer {
		return b.learn(b.python("bench/river/learner.py"), s, s.scaled, cpuSeconds, settings)
	}
	return b.learn(b.java("-XX:+UseSerialGC", "-Xmn32m", "Learner"), s, s.scaled, cpuSeconds, peer+" "+settings)
}

// clustering compares our algorithms with MOA's, and with each other.
func (b *bench) clustering() string {
	tuned := readTuned()
	peers := newTable(2, "Data", "Algorithm", "Rate", "escalier's lead", "ARI", "Peak memory")
	family := newTable(1, "Data", "`denstream`", "Lead over MOA's", "ARI", "MOA's ARI", "`sdstream`", "`rdenstream`", "`cdenstream`")
	for _, set := range sets {
		s := b.stream(set)
		escalier := b.ours(s, "escalier")
		peers.row(s.name, "**escalier**", figure(escalier.rate), "", escalier.quality(), mebibytes(escalier.memory))
		if set.Name == suite.Intel.Name {
			fine := b.ours(s, "escalier granularity=3")
			peers.row("", "escalier `--granularity 3`", figure(fine.rate), "", fine.quality(), mebibytes(fine.memory))
		}
		moa := map[string]score{}
		for _, peer := range moaPeers {
			got := b.theirs(s, peer, tuned.of(s, peer), timedSeconds)
			peers.row("", "MOA "+peer, figure(got.rate), ratio(escalier.rate, got.rate), got.quality(), mebibytes(got.memory))
			moa[peer] = got
		}
		ours, theirs := b.ours(s, "denstream"), moa["DenStream"]
		family.row(s.name, figure(ours.rate), ratio(ours.rate, theirs.rate), ours.quality(), theirs.quality(),
			figure(b.ours(s, "sdstream").rate), figure(b.ours(s, "rdenstream").rate), figure(b.ours(s, "cdenstream").rate))
	}
	return peers.String() + "\n" + family.String()
}

// river compares escalier with River's best on the first rows of each set.
func (b *bench) river() string {
	tuned := readTuned()
	t := newTable(2, "Data", "River's best", "Rate", "escalier's lead", "ARI", "escalier's ARI", "Peak memory")
	for _, set := range sets {
		s := b.stream(set).first(riverRows)
		settings := tuned.of(s, riverPeer)
		ours, theirs := b.ours(s, "escalier"), b.theirs(s, riverPeer, settings, timedSeconds)
		t.row(s.name, strings.Fields(settings)[0], figure(theirs.rate), ratio(ours.rate, theirs.rate), theirs.quality(), ours.quality(), mebibytes(theirs.memory))
	}
	return t.String()
}

func (s score) quality() string { return fmt.Sprintf("%.3f", s.ari) }
