package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay keeps the bar off work that ends at once.
const progressDelay = 300 * time.Millisecond

// A progress shows long work on standard error. It stays silent unless that is a terminal.
type progress struct {
	bar     *progressbar.ProgressBar
	started time.Time
}

func newProgress(out io.Writer, description string) *progress {
	if !isTerminal(out) {
		return &progress{}
	}
	return &progress{started: time.Now(), bar: progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(100*time.Millisecond),
	)}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// update shows how much is done. It shows nothing while the total is unknown.
func (p *progress) update(done, total int64) {
	if p.bar == nil || done >= total || time.Since(p.started) < progressDelay {
		return
	}
	if p.bar.GetMax64() != total {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done) // A bar that cannot be drawn is no reason to stop.
}

// clear wipes the bar, so that other output can take its line. The next update draws it again.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
