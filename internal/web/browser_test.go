//go:build integration

package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/consumer"
)

// A tab is a page in Chromium, with what it has asked for and complained of.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu                   sync.Mutex
	requests, complaints []string
}

func openTab(t *testing.T, url string) *tab {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.WindowSize(1400, 1100), chromedp.StartTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
	)...)
	t.Cleanup(cancel)
	b := &tab{t: t}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.hear))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Navigate(url)))
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, e.Entry.Text)
	}
}

// await waits for a JavaScript expression to be true.
func (b *tab) await(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	require.EventuallyWithT(b.t, func(t *assert.CollectT) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		require.NoError(t, err)
		require.True(t, holds, expression)
	}, 30*time.Second, 50*time.Millisecond)
}

func (b *tab) awaitText(id, text string) {
	b.t.Helper()
	b.await("document.getElementById(%q).textContent.includes(%q)", id, text)
}

// awaitPoint waits for a point of a chart that meets a condition on p.
func (b *tab) awaitPoint(chart, condition string) {
	b.t.Helper()
	b.await("Chart.getChart(%q).data.datasets.flatMap(d => d.data).some(p => %s)", chart, condition)
}

// set changes a control as a user would.
func (b *tab) set(id, value string) {
	b.t.Helper()
	b.await(`(c => (c.value = %[2]q, ["input", "change"].forEach(e => c.dispatchEvent(new Event(e))), c.value === %[2]q))(document.getElementById(%[1]q))`, id, value)
}

// checkViews expects a model whose first feature and strayed sensor are called markupName.
func (b *tab) checkViews() {
	b.t.Helper()
	for _, id := range []string{"sensors", "clusters", "x"} {
		b.awaitText(id, markupName)
	}
	b.awaitText("events", "<script>window.hacked")
	b.awaitPoint("scatter", "p.outlier && p.x > 5000")
	b.awaitPoint("scatter", "p.alarm && p.tag.startsWith('</script>')")
	b.await("(c => c.data.datasets.flatMap(d => d.data).every(p => p.x >= c.scales.x.min && p.x <= c.scales.x.max))(Chart.getChart('scatter'))")
	b.awaitPoint("timeline", "p.tag")
	b.awaitPoint("activity", "p.y > 0")
	b.set("x", "c")
	b.set("y", markupName)
	b.awaitPoint("scatter", "p.outlier && p.x < 20 && p.y > 5000")
}

// checkConduct expects no error, no foreign script and no request but to addresses with that prefix.
func (b *tab) checkConduct(prefix string) {
	b.t.Helper()
	b.await("!window.hacked && document.scripts.length === 2 && document.images.length === 0")
	b.mu.Lock()
	defer b.mu.Unlock()
	assert.Empty(b.t, b.complaints)
	assert.NotEmpty(b.t, b.requests)
	for _, url := range b.requests {
		assert.True(b.t, strings.HasPrefix(url, prefix) || strings.HasPrefix(url, "data:"), url)
	}
}

func TestIntegrationTheLivePageFollowsTheService(t *testing.T) {
	r := newRig(t, map[string]string{"scope": "key"}, markupName, "b", "c")
	b := openTab(t, r.server.URL())
	b.awaitText("notice", "holds no model")

	r.feed("0 plain", 1000, "s00", 0)
	b.awaitText("moment", "window 1 ")
	r.feedUntilStrayed(markupName, markupName)
	b.awaitText("model", markupName)
	b.set("model", markupName)
	b.checkViews()
	r.feed(markupName, 1000, markupName, 500)
	b.awaitText("moment", "window 11 ")

	// As after a restart, the history now lacks the model.
	for other := range 1000 {
		r.server.history.Snapshot(fmt.Sprint(other), nil)
	}
	b.awaitText("scatter-note", "when the next window closes")
	b.awaitPoint("scatter", "p.tag && !p.alarm")
	b.awaitPoint("timeline", "p.tag && p.x === 10")

	r.setStatus(consumer.Status{Problem: "cannot reach " + markupName})
	b.awaitText("notice", "cannot reach "+markupName)
	b.checkConduct(r.server.URL())
	r.server.Close()
	b.awaitText("state", "offline")
}

func TestIntegrationTheReportStandsAlone(t *testing.T) {
	r := newRig(t, nil, markupName, "b", "c")
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, []byte(reportOf(r, func() { r.feedUntilStrayed("", markupName) })), 0o600))
	r.server.Close()

	b := openTab(t, "file://"+path)
	b.awaitText("title", markupName)
	b.awaitText("figures", "Readings10,000")
	b.checkViews()
	b.set("period", "1")
	b.await("Chart.getChart('scatter').data.datasets.flatMap(d => d.data).every(p => p.y < 60)")
	b.checkConduct("file://" + path)
}
