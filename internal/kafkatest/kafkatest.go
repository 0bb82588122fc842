// Package kafkatest gives tests a broker: the embedded one and, under the build tag integration,
// Apache Kafka.
//
// A single Apache Kafka broker runs in a container where there is a Docker engine. Otherwise, and
// for clusters, it runs from Maven Central's jars, which needs Java 17 and Maven. The variable
// ESCALIER_TEST_KAFKA, docker or jars, overrides that choice.
package kafkatest

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// Embedded starts one kfake broker, or as many as the options say, until the test ends.
func Embedded(t testing.TB, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1), kfake.DefaultNumPartitions(1)}, options...)...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// Name returns a name for a topic or group that no other test on a shared broker has.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }
