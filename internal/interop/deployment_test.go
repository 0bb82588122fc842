//go:build integration

package interop

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/kafkatest"
)

func TestIntegrationComposeFile(t *testing.T) {
	compose := exec.Command("docker-compose", "config")
	if compose.Err != nil {
		compose = exec.Command("docker", "compose", "config")
	}
	compose.Dir = "../.."
	output, err := compose.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "image: apache/kafka:"+kafkatest.Version, "the release that the tests use")
}

func TestIntegrationAlertmanagerFile(t *testing.T) {
	output, err := exec.Command("amtool", "check-config", "../../deploy/alertmanager.yml").CombinedOutput()
	require.NoError(t, err, "%s", output)
}
