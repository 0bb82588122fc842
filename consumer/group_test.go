package consumer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *running) awaitTasks(count int) {
	s.rig.Helper()
	s.rig.await("the member's share", func() bool {
		status := s.Status()
		return status.Ready() && len(status.Tasks) == count
	})
}

func TestTasksMoveWithTheirStateAndThoseThatStayAreNotReloaded(t *testing.T) {
	r := onBus(t, 4, "scope=partition")
	r.produce(1500)
	first := r.start()
	r.awaitRecords(1500, first)
	r.await("the commits", func() bool { return counted(r.events()) == 1200 })

	second := r.start()
	first.awaitTasks(2)
	second.awaitTasks(2)
	r.produce(1500)
	r.awaitRecords(3000, first, second)
	assert.Equal(t, 2, strings.Count(r.logs.String(), "resuming from the checkpoint"))

	first.stop()
	second.awaitTasks(4)
	second.stop()
	assert.Equal(t, 4, strings.Count(r.logs.String(), "resuming from the checkpoint"))
	require.NoError(t, r.runToEnd())
	assert.Equal(t, r.undisturbed(), byModel(t, r.events()))
}

func TestAStandbyIsReadyAndTakesOver(t *testing.T) {
	r := onBus(t, 3)
	r.produce(250)
	owner := r.start()
	r.awaitRecords(250, owner)
	standby := r.start()
	standby.awaitTasks(0)

	owner.stop()
	r.produce(250)
	r.awaitRecords(500, standby)
	standby.stop()
	assert.Equal(t, r.undisturbed(), byModel(t, r.events()))
}

func TestAMemberWithAnotherScopeIsTurnedAway(t *testing.T) {
	r := onBus(t, 1)
	r.start().awaitTasks(1)
	assert.ErrorContains(t, r.with("scope=key").start().wait(), "another --scope")
}

func TestAddedPartitionsAreReadWhole(t *testing.T) {
	for _, scope := range []string{"topic", "partition"} {
		t.Run(scope, func(t *testing.T) {
			r := onBus(t, 2, "scope="+scope, "from=latest", "features=temperature,humidity")
			service := r.start()
			service.awaitTasks(service.scope.tasks(2))
			r.produce(120)
			r.awaitRecords(120, service)
			r.addPartitions(3)
			r.produce(120)
			r.awaitRecords(240, service)
			service.stop()
			require.NoError(t, r.runToEnd())
			assert.Equal(t, 240, counted(r.events()))
		})
	}
}

func TestAddedPartitionsStopTheKeyScope(t *testing.T) {
	r := onBus(t, 2, "scope=key")
	r.produce(240)
	service := r.start()
	r.awaitRecords(240, service)
	r.addPartitions(3)
	assert.ErrorContains(t, service.wait(), "the keys have moved")
	assert.ErrorContains(t, r.runToEnd(), "the keys have moved")

	require.NoError(t, r.state().Reset(t.Context(), true))
	r.produce(36)
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 36, counted(r.events()))
}
