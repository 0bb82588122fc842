package schemas

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
)

// The expected fingerprints are fastavro's, which follows the specification where goavro does not.
func TestFramingsHoldTheSpecifiedFingerprints(t *testing.T) {
	require.Equal(t, "c3019d482f7c8ba535f4", hex.EncodeToString(ReadingFraming))
	require.Equal(t, "c301323154a6e98e77d5", hex.EncodeToString(EventFraming))
	require.Equal(t, "c301e91aa4a39c9fd512", hex.EncodeToString(AssignmentFraming))
}
