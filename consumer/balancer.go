package consumer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/segmentio/kafka-go"
)

// A claim lists the tasks that a member was given, and in which generation.
type claim struct {
	Generation int32   `json:"generation"`
	Tasks      []int32 `json:"tasks"`
}

// A balancer spreads tasks evenly over the group, and leaves as many as it can where they are.
type balancer struct {
	scope scope
	claim atomic.Pointer[claim]
}

// ProtocolName holds the scope, so that the broker turns away a member that has another.
func (b *balancer) ProtocolName() string { return "escalier-" + string(b.scope) }

// UserData tells the group's leader which tasks this member holds.
func (b *balancer) UserData() ([]byte, error) { return json.Marshal(b.claim.Load()) }

// AssignGroups balances each topic among its own subscribers, so that two deployments which were
// left with the same group name do not take each other's work.
func (b *balancer) AssignGroups(members []kafka.GroupMember, partitions []kafka.Partition) kafka.GroupMemberAssignments {
	counts := map[string]int{}
	for _, p := range partitions {
		counts[p.Topic]++
	}
	assignments := kafka.GroupMemberAssignments{}
	for _, m := range members {
		assignments[m.ID] = map[string][]int{}
	}
	for topic, count := range counts {
		for task, member := range spread(b.scope.tasks(count), claimsOn(topic, members)) {
			for _, p := range b.scope.partitionsOf(int32(task), count) {
				assignments[member][topic] = append(assignments[member][topic], int(p))
			}
		}
	}
	return assignments
}

func claimsOn(topic string, members []kafka.GroupMember) map[string]claim {
	claims := map[string]claim{}
	for _, m := range members {
		if slices.Contains(m.Topics, topic) {
			var c claim
			_ = json.Unmarshal(m.UserData, &c) // an unreadable claim only costs its member a restore
			claims[m.ID] = c
		}
	}
	return claims
}

// spread returns the member that is to own each task. Of two claims on a task the later holds.
func spread(tasks int, claims map[string]claim) []string {
	members := slices.SortedFunc(maps.Keys(claims), func(a, b string) int {
		return cmp.Or(cmp.Compare(claims[b].Generation, claims[a].Generation), cmp.Compare(a, b))
	})
	owners, load := make([]string, tasks), map[string]int{}
	share, spare := tasks/len(members), tasks%len(members)
	give := func(task int32, member string) {
		if task < 0 || int(task) >= tasks || owners[task] != "" {
			return
		}
		if load[member] == share && spare > 0 {
			spare--
		} else if load[member] >= share {
			return
		}
		owners[task] = member
		load[member]++
	}
	for _, member := range members {
		for _, task := range claims[member].Tasks {
			give(task, member)
		}
	}
	for task := range int32(tasks) {
		give(task, slices.MinFunc(members, func(a, b string) int { return cmp.Compare(load[a], load[b]) }))
	}
	return owners
}
