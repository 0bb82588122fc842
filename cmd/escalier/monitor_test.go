package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/kafkatest"
)

// serve runs a command line until the test ends, and returns the address that a pattern finds in its log.
func serve(t *testing.T, pattern string, args ...string) string {
	t.Helper()
	log, logged := io.Pipe()
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(io.Discard)
	root.SetErr(logged)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		err := root.ExecuteContext(ctx)
		logged.Close()
		ended <- err
	}()
	t.Cleanup(func() { stop(); assert.NoError(t, <-ended) })
	defer func() { go func() { _, _ = io.Copy(io.Discard, log) }() }()
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := regexp.MustCompile(pattern + `(http://127\.0\.0\.1:\d+/)`).FindStringSubmatch(lines.Text()); match != nil {
			return match[1]
		}
	}
	require.FailNow(t, "the command ended without giving its address")
	return ""
}

func download(t require.TestingT, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestRunIsAliveButNotReadyWithoutItsInput(t *testing.T) {
	url := serve(t, "url=", "run", "--brokers", kafkatest.Embedded(t).ListenAddrs()[0], "--http", ":0")
	assert.Equal(t, "ok\n", download(t, url+"healthz"))
	assert.Contains(t, download(t, url+"api/status"), `"ready":false`)
}

func TestTheDemoLeavesItsPageUpWhenAskedForOne(t *testing.T) {
	url := serve(t, "stays at ", "demo", twoRooms(t), "--http", ":0")
	assert.Contains(t, download(t, url), "<title>escalier</title>")
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Contains(t, download(t, url+"api/sensors/cold"), `"state":"ok"`)
	}, time.Minute, 20*time.Millisecond)
}
