package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
)

func TestUnsafeOrIncompleteConnectionsAreRefused(t *testing.T) {
	const secret = "hunter2"
	type values = map[string]string
	for cause, given := range map[string]values{
		"is not HOST:PORT":          {"brokers": "kafka"},
		"takes no credentials":      {"brokers": "alice:" + secret + "@kafka:9092"},
		"must be given together":    {"tls-cert": "cert.pem"},
		"must name a mechanism":     {"sasl-password": secret},
		"ESCALIER_SASL_PASSWORD":    {"sasl": "scram-sha-256", "sasl-username": "alice"},
		"its secret in the clear":   {"sasl": "plain", "sasl-username": "alice", "sasl-password": secret},
		"needs either":              {"sasl": "oauthbearer", "tls": "true"},
		"must begin with https://":  {"sasl": "oauthbearer", "tls": "true", "sasl-username": "alice", "sasl-password": secret, "oauth-token-url": "http://login"},
		"needed to sign":            {"webhook": "https://hooks/" + secret},
		"takes a URL":               {"alertmanager": "alice:" + secret + "@alerts"},
		"is not earliest, latest":   {"from": "yesterday"},
		"is not a factor such as 1": {"speed": "-2x"},
	} {
		_, err := config.New(given)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), secret)
	}
}
