package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnHTTPAddressWithoutAHostIsOnLoopback(t *testing.T) {
	for given, want := range map[string]string{
		":8080": "127.0.0.1:8080", "8080": "127.0.0.1:8080", "0.0.0.0:80": "0.0.0.0:80", "[::1]:0": "[::1]:0", "off": "off",
	} {
		settings, err := New(map[string]string{"http": given})
		require.NoError(t, err)
		require.Equal(t, want, settings.HTTPAddress)
	}
	for _, given := range []string{"localhost", ":99999", "http://localhost:80", "::1"} {
		_, err := New(map[string]string{"http": given})
		require.ErrorContains(t, err, "is not HOST:PORT")
	}
}
