//go:build integration && unix

package consumer

import (
	"context"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/internal/kafkatest"
)

// A fault harms a member that is at work, and reports whether it took effect.
type fault struct {
	name   string
	inject func(c *crew, victim *process) bool
}

// memberFaults returns each fault once, in an order that takes the kinds in turn.
func memberFaults(rng *rand.Rand) (deck []fault) {
	actions := []string{killBefore, freezeBefore, dropReply, killAfter, deliverLate, delayReply}
	shift := rng.IntN(len(commitSteps))
	for round := range commitSteps {
		for i, action := range actions {
			t := trap{action, commitSteps[(round+i+shift)%len(commitSteps)], time.Duration(200+rng.IntN(3000)) * time.Millisecond}
			if action == delayReply && round == len(commitSteps)-1 {
				t.Delay = 11 * time.Second // past the client's timeout
			}
			deck = append(deck, fault{action + " " + t.Request.Name(), func(c *crew, victim *process) bool { return c.ambush(victim, t) }})
		}
		deck = append(deck, signalFaults[(round+shift)%len(signalFaults)], fault{"leave and join", func(c *crew, victim *process) bool {
			victim.terminate()
			c.replace(victim)
			return true
		}})
	}
	return deck
}

var signalFaults = []fault{
	{"kill anywhere", func(c *crew, victim *process) bool {
		time.Sleep(rand.N(200 * time.Millisecond))
		victim.signal(syscall.SIGKILL)
		c.replace(victim)
		return true
	}},
	{"freeze anywhere", func(c *crew, victim *process) bool {
		time.Sleep(rand.N(200 * time.Millisecond))
		victim.signal(syscall.SIGSTOP)
		c.freezeFor(victim, chaosSession+time.Second)
		return true
	}},
}

func (c *crew) ambush(victim *process, t trap) bool {
	sprung := victim.set(t)
	switch {
	case !sprung: // nobody would wake it if it froze later
		_ = victim.cmd.Process.Kill()
		c.replace(victim)
	case t.Action == killBefore || t.Action == killAfter:
		c.replace(victim)
	case t.Action == freezeBefore:
		c.freezeFor(victim, chaosSession+time.Second)
	case t.Action == deliverLate || t.Action == delayReply:
		time.Sleep(t.Delay)
	}
	return sprung
}

// torment injects the crew's share of the faults, requiring work between them, and then stops it.
func (c *crew) torment(rng *rand.Rand, done *tally) {
	var deck []fault
	for injected := 0; injected*len(scopes) < *chaosFaults && !c.Failed(); deck = deck[1:] {
		if len(deck) == 0 {
			deck = memberFaults(rng)
		}
		if deck[0].inject(c, c.busy(nil)) {
			done.add(deck[0].name)
			injected++
		}
	}
	c.busy(nil)
	time.Sleep(time.Second) // a new process needs a moment to begin handling SIGTERM
	for _, p := range c.members {
		p.terminate()
	}
}

// shake moves leaders and kills brokers, one at a time, until ctx ends.
func (r *rig) shake(ctx context.Context, cluster *kafkatest.Cluster, groups []*rig, done *tally) {
	topics := []string{r.input(), "__consumer_offsets", "__transaction_state"}
	for _, group := range groups {
		topics = append(topics, group.settings().CheckpointTopic, group.settings().OutputTopic)
	}
	for turn := int(*chaosSeed); sleep(ctx, 8*time.Second); turn++ {
		if r.moveLeaders(topics) {
			done.add("move every leader")
		}
		if !sleep(ctx, 4*time.Second) {
			return
		}
		require.NoError(r, cluster.Kill(turn%3))
		done.add("kill a broker")
		time.Sleep(5 * time.Second)
		require.NoError(r, cluster.Restart(r.Context(), turn%3))
		r.await("the replicas", func() bool { return r.replicated(topics) })
	}
}

func (r *rig) describe(topics []string) []kmsg.MetadataResponseTopic {
	var request kmsg.MetadataRequest
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(r.Context(), r.client)
	if err != nil {
		return nil
	}
	return response.Topics
}

func (r *rig) replicated(topics []string) bool {
	described := r.describe(topics)
	return described != nil && !slices.ContainsFunc(described, func(topic kmsg.MetadataResponseTopic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < 3 })
	})
}

// moveLeaders makes each partition prefer the broker after its leader, and reports whether any moved.
func (r *rig) moveLeaders(topics []string) bool {
	reassign := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	for _, topic := range r.describe(topics) {
		moves := kmsg.AlterPartitionAssignmentsRequestTopic{Topic: *topic.Topic}
		for _, p := range topic.Partitions {
			moves.Partitions = append(moves.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{
				Partition: p.Partition, Replicas: []int32{(p.Leader + 1) % 3, (p.Leader + 2) % 3, (p.Leader + 3) % 3},
			})
		}
		reassign.Topics = append(reassign.Topics, moves)
	}
	if _, err := reassign.RequestWith(r.Context(), r.client); err != nil {
		return false
	}
	elected, err := kmsg.NewPtrElectLeadersRequest().RequestWith(r.Context(), r.client)
	return err == nil && slices.ContainsFunc(elected.Topics, func(topic kmsg.ElectLeadersResponseTopic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p kmsg.ElectLeadersResponseTopicPartition) bool { return p.ErrorCode == 0 })
	})
}
