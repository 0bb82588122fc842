package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/internal/broker"
	"escalier/schemas"
)

// execute runs a command line in this process, and returns its standard output.
func execute(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(t.Output())
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	out, err := execute(t, args...)
	require.NoError(t, err)
	return out
}

func eventsIn(t *testing.T, lines string) (events []schemas.Event) {
	t.Helper()
	for line := range strings.Lines(lines) {
		event, err := schemas.DecodeEvent([]byte(line))
		require.NoError(t, err)
		events = append(events, event)
	}
	return events
}

const roomRows = 2500

// twoRooms writes a log of a cold room and a warm one, newest row first, with one unreadable row.
func twoRooms(t *testing.T) string {
	t.Helper()
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)
	log := []byte("time,sensor,temperature,humidity\n")
	for row := roomRows; row > 0; row-- {
		sensor, temperature, humidity := "cold", 4+random.NormFloat64(), 80+random.NormFloat64()
		if row%2 == 0 {
			sensor, temperature, humidity = "=warm", temperature+20, humidity-40
		}
		values := fmt.Sprintf("%.3f,%.3f", temperature, humidity)
		if row == 700 {
			values = ","
		}
		log = fmt.Appendf(log, "%s,%s,%s\n", start.Add(time.Duration(row)*time.Second).Format(time.RFC3339), sensor, values)
	}
	path := filepath.Join(t.TempDir(), "rooms.csv")
	require.NoError(t, os.WriteFile(path, log, 0o600))
	return path
}

func TestClusterFindsTheRoomsAndAssignsEveryReading(t *testing.T) {
	table := filepath.Join(t.TempDir(), "assignments.csv")
	events := eventsIn(t, succeed(t, "cluster", twoRooms(t), "--assignments", table))
	last := events[len(events)-1]
	require.EqualValues(t, 3, last.Window)
	require.Len(t, last.Clusters, 2)
	temperatures := map[string]float64{}
	for _, cluster := range last.Clusters {
		temperatures[strconv.FormatInt(cluster.ClusterID, 10)] = cluster.Center["temperature"]
	}

	text, err := os.ReadFile(table)
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"row", "window", "sensor", "cluster", "outlier", "score"}, rows[0])
	require.Len(t, rows[1:], roomRows-1)
	require.Equal(t, []string{strconv.Itoa(roomRows), "1", "cold"}, rows[1][:3], "the oldest reading is the file's last row")
	for _, row := range rows[1:] {
		require.InDelta(t, map[string]float64{"cold": 4, "'=warm": 24}[row[2]], temperatures[row[3]], 0.5, row)
	}
}

func TestAFileAndATopicGiveTheSameEvents(t *testing.T) {
	bus, err := broker.Start("127.0.0.1:0")
	require.NoError(t, err)
	defer bus.Close()
	t.Setenv("ESCALIER_BROKERS", bus.Address())
	file := twoRooms(t)
	succeed(t, "replay", file)
	succeed(t, "run", "--until-end")

	withoutOrigin := func(lines string) []schemas.Event {
		events := eventsIn(t, lines)
		for i := range events {
			if events[i].ID, events[i].Model = "", ""; events[i].Summary != nil {
				events[i].Offsets = nil
			}
		}
		return events
	}
	require.Equal(t, withoutOrigin(succeed(t, "cluster", file)), withoutOrigin(succeed(t, "tail", "--json", "--until-end")))
}

func TestDemoCountsEveryRecord(t *testing.T) {
	out := succeed(t, "demo", twoRooms(t), "--partitions", "2")
	require.Contains(t, out, schemas.ClusterAppeared)
	require.Contains(t, out, "2500 records in 3 windows")
}

func TestExitStatus(t *testing.T) {
	file := twoRooms(t)
	for _, test := range []struct {
		args   []string
		status int
		cause  string
	}{
		{[]string{"clutser"}, 2, "unknown command"},
		{[]string{"cluster"}, 2, "arg"},
		{[]string{"cluster", file, "--windw", "5"}, 2, "windw"},
		{[]string{"cluster", file, "--window", "many"}, 2, "window"},
		{[]string{"cluster", file, "--features", "temprature"}, 2, "temperature"},
		{[]string{"cluster", file, "--scale", "light=5"}, 2, "light"},
		{[]string{"cluster", file, "--assignments", file}, 2, "overwritten"},
		{[]string{"cluster", file + ".absent"}, 1, "no such file"},
	} {
		_, err := execute(t, test.args...)
		require.ErrorContains(t, err, test.cause, test.args)
		require.Equal(t, test.status, exitStatus(err), test.args)
	}
}

func TestWindowsSayWhatKeepsTheModelFromItsWork(t *testing.T) {
	for cause, args := range map[string][]string{
		"epsilon": {"--algorithm", "denstream", "--epsilon", "1e-9"},
		"attic":   {"--algorithm", "cdenstream", "--cannot-link", "attic:cold"},
	} {
		events := eventsIn(t, succeed(t, append([]string{"cluster", twoRooms(t)}, args...)...))
		require.Contains(t, events[len(events)-1].Note, cause)
	}
}
