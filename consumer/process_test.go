//go:build integration && unix

package consumer

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// A process is a member of a group, in a process of its own.
type process struct {
	rig   *rig
	cmd   *exec.Cmd
	traps *json.Encoder
	// sprung receives when a trap goes off. exited is closed when the process has gone.
	sprung, exited chan struct{}
}

// A crew is the processes of one deployment.
type crew struct {
	*rig
	unfenced bool
	members  []*process
	// commits receives a member that has committed, if someone is listening.
	commits chan *process
}

func newCrew(r *rig, size int, unfenced bool) *crew {
	c := &crew{rig: r, unfenced: unfenced, commits: make(chan *process)}
	for range size {
		c.members = append(c.members, c.spawn())
	}
	return c
}

func (c *crew) spawn() *process {
	orders, err := json.Marshal(memberOrders{c.values, c.unfenced})
	require.NoError(c, err)
	cmd := exec.CommandContext(c.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), memberVariable+"="+string(orders)), c.logs
	in, err := cmd.StdinPipe()
	require.NoError(c, err)
	out, err := cmd.StdoutPipe()
	require.NoError(c, err)
	require.NoError(c, cmd.Start())
	p := &process{c.rig, cmd, json.NewEncoder(in), make(chan struct{}, 1), make(chan struct{})}
	go func() {
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if lines.Text() == saidSprung {
				p.sprung <- struct{}{}
				continue
			}
			select {
			case c.commits <- p:
			default:
			}
		}
		_ = cmd.Wait() // those who wait for it look at its ProcessState
		close(p.exited)
	}()
	return p
}

// busy returns the next member to commit, other than except. No member may have stopped unasked.
func (c *crew) busy(except *process) (found *process) {
	c.await("a commit", func() bool {
		for _, p := range c.members {
			select {
			case <-p.exited:
				require.True(c, p == except, "a member stopped by itself: %v", p.cmd.ProcessState)
			default:
			}
		}
		select {
		case found = <-c.commits:
		case <-time.After(time.Second):
		}
		return found != nil && found != except
	})
	return found
}

// replace starts a member in the place of one that is gone.
func (c *crew) replace(gone *process) {
	<-gone.exited
	for i, p := range c.members {
		if p == gone {
			c.members[i] = c.spawn()
		}
	}
}

// freezeFor leaves a member that is stopping frozen until another has its work, and then wakes it.
func (c *crew) freezeFor(zombie *process, atLeast time.Duration) {
	time.Sleep(atLeast)
	c.busy(zombie)
	zombie.signal(syscall.SIGCONT)
}

func (p *process) signal(signal syscall.Signal) { require.NoError(p.rig, p.cmd.Process.Signal(signal)) }

// terminate asks for a clean stop, and requires one.
func (p *process) terminate() {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.exited:
		require.True(p.rig, p.cmd.ProcessState.Success(), "a clean stop ended in %v", p.cmd.ProcessState)
	case <-time.After(longest):
		require.Fail(p.rig, "a member ignored SIGTERM")
	}
}

// set arms a trap and reports whether it went off. The member may have lost its tasks meanwhile.
func (p *process) set(t trap) bool {
	require.NoError(p.rig, p.traps.Encode(t))
	select {
	case <-p.sprung:
		return true
	case <-time.After(10 * time.Second):
		return false
	}
}
