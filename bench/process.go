//go:build integration

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// A usage is what a process took: seconds of CPU and of wall time, and its peak resident bytes.
type usage struct {
	cpu, wall, memory float64
	// printed is the end of its standard output.
	printed string
}

// number reads the last line that the process printed.
func (u usage) number() float64 {
	text := strings.TrimSpace(u.printed)
	return must(strconv.ParseFloat(text[strings.LastIndex(text, "\n")+1:], 64))
}

// A process is a running command.
type process struct {
	command        *exec.Cmd
	began          time.Time
	stdout, stderr ending
	peak           chan uint64
}

// An ending keeps the last few kibibytes written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	const kept = 4 << 10
	*e = append(*e, p[max(0, len(p)-kept):]...)
	*e = (*e)[max(0, len(*e)-kept):]
	return len(p), nil
}

// run measures a command, which must succeed.
func (b *bench) run(command ...string) usage { return b.start(command...).wait() }

// median runs a short measurement three times, and returns the run of median CPU time.
func median(measure func() usage) usage {
	runs := []usage{measure(), measure(), measure()}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return runs[1]
}

// start hides the caller's ESCALIER_ variables from the command, so that it has default settings.
func (b *bench) start(command ...string) *process {
	p := &process{command: exec.CommandContext(b.ctx, command[0], command[1:]...), peak: make(chan uint64, 1)}
	p.command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ESCALIER_") })
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.began = time.Now()
	check(p.command.Start())
	b.cleanups = append(b.cleanups, func() { _ = p.command.Process.Kill() })
	go p.watchMemory()
	return p
}

// watchMemory polls the kernel's high-water mark until the process is gone. The mark that wait
// reports is of no use: it begins at the parent's.
func (p *process) watchMemory() {
	var peak uint64
	for proc, err := procfs.NewProc(p.command.Process.Pid); err == nil; time.Sleep(10 * time.Millisecond) {
		var status procfs.ProcStatus
		status, err = proc.NewStatus()
		peak = max(peak, status.VmHWM)
	}
	p.peak <- peak
}

func (p *process) wait() usage {
	if err := p.command.Wait(); err != nil {
		check(fmt.Errorf("%v: %w\n%s%s", p.command, err, p.stdout, bytes.TrimSpace(p.stderr)))
	}
	wall, state := time.Since(p.began), p.command.ProcessState
	return usage{(state.UserTime() + state.SystemTime()).Seconds(), wall.Seconds(), float64(<-p.peak), string(p.stdout)}
}

// stop asks for a clean exit.
func (p *process) stop() usage {
	check(p.command.Process.Signal(syscall.SIGTERM))
	return p.wait()
}
