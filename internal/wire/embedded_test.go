//go:build !integration

package wire

import (
	"testing"

	"escalier/internal/kafkatest"
)

// brokers is where the tests of this package run: the embedded broker here, and Apache Kafka
// under the integration tag.
func brokers(t *testing.T) []string { return kafkatest.Embedded(t).ListenAddrs() }
