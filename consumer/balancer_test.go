package consumer

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpreadIsEvenAndMovesOnlyWhatItMust(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for tasks := 1; tasks < 20; tasks++ {
		claims := map[string]claim{"first": {}}
		before := make([]string, tasks)
		for generation := range int32(40) {
			changed := fmt.Sprint("member", rng.IntN(6))
			if _, present := claims[changed]; present {
				delete(claims, changed)
			} else {
				claims[changed] = claim{}
			}
			owners := spread(tasks, claims)
			for member := range claims {
				claims[member] = claim{Generation: generation}
			}
			for task, owner := range owners {
				require.Contains(t, claims, owner)
				claims[owner] = claim{generation, append(claims[owner].Tasks, int32(task))}
				if before[task] != "" && before[task] != owner {
					require.Contains(t, []string{before[task], owner}, changed, "a task moved between two members that stayed")
				}
			}
			for _, c := range claims {
				require.InDelta(t, float64(tasks)/float64(len(claims)), len(c.Tasks), 0.999)
			}
			before = owners
		}
	}
}

func TestAZombiesClaimYieldsToALaterOne(t *testing.T) {
	assert.Equal(t, []string{"heir"}, spread(1, map[string]claim{"a zombie": {3, []int32{0}}, "heir": {4, []int32{0}}}))
}

func TestTopicScopeGivesEachTopicWholeToOneOfItsSubscribers(t *testing.T) {
	members := []kafka.GroupMember{
		{ID: "a", Topics: []string{"lab"}},
		{ID: "b", Topics: []string{"lab"}, UserData: []byte(`{"generation":1,"tasks":[0]}`)},
		{ID: "c", Topics: []string{"plant"}},
	}
	partitions := []kafka.Partition{{Topic: "lab"}, {Topic: "lab", ID: 1}, {Topic: "lab", ID: 2}, {Topic: "plant"}}
	assert.Equal(t, kafka.GroupMemberAssignments{"a": {}, "b": {"lab": {0, 1, 2}}, "c": {"plant": {0}}},
		(&balancer{scope: scopeTopic}).AssignGroups(members, partitions))
}
