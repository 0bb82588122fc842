package config

import (
	"net"
	"strings"
)

// Bus says how to reach Kafka.
type Bus struct {
	Brokers         []string `key:"brokers" default:"localhost:9092" help:"Kafka brokers, as HOST:PORT."`
	TLS             bool     `key:"tls" help:"Connect to Kafka with TLS. Any tls- setting implies it."`
	TLSCA           string   `key:"tls-ca" help:"PEM file of the authorities that sign the brokers' certificates (default: the system's)."`
	TLSCert         string   `key:"tls-cert" help:"PEM file of the client certificate, for mutual TLS."`
	TLSKey          string   `key:"tls-key" help:"PEM file of the client certificate's key."`
	TLSServerName   string   `key:"tls-server-name" help:"Name to expect in the brokers' certificates (default: each broker's host)."`
	SASL            string   `key:"sasl" default:"none" oneof:"none plain scram-sha-256 scram-sha-512 oauthbearer" help:"SASL mechanism."`
	SASLUsername    string   `key:"sasl-username" help:"SASL user, or the OAuth client id."`
	SASLPassword    Secret   `key:"sasl-password" help:"SASL password, or the OAuth client secret."`
	SASLPlaintext   bool     `key:"sasl-plaintext" help:"Allow a password or token to travel without TLS."`
	OAuthTokenURL   string   `key:"oauth-token-url" help:"Endpoint that grants OAuth tokens for client credentials."`
	OAuthTokenFile  string   `key:"oauth-token-file" help:"File that holds an OAuth token. It is read for each connection."`
	OAuthScopes     []string `key:"oauth-scopes" help:"Scopes to ask oauth-token-url for."`
	OAuthExtensions []string `key:"oauth-extensions" help:"SASL extensions to send with the token, as KEY=VALUE."`
}

func (b *Bus) settle() error {
	if len(b.Brokers) == 0 {
		return Invalid("brokers", "must name at least one broker")
	}
	for _, broker := range b.Brokers {
		if strings.Contains(broker, "@") {
			return Invalid("brokers", "takes no credentials: set sasl-username and sasl-password")
		}
		if _, port, err := net.SplitHostPort(broker); err != nil || !isPort(port) {
			return Invalid("brokers", "%q is not HOST:PORT", broker)
		}
	}
	if (b.TLSCert == "") != (b.TLSKey == "") {
		return Invalid("tls-cert", "and tls-key must be given together")
	}
	b.TLS = b.TLS || b.TLSCA != "" || b.TLSCert != "" || b.TLSServerName != ""
	if err := b.checkCredentials(); err != nil {
		return err
	}
	return b.checkExposure()
}

func isPort(text string) bool {
	port, err := net.LookupPort("tcp", text)
	return err == nil && port > 0
}

func (b *Bus) checkCredentials() error {
	oauth := b.OAuthTokenURL != "" || b.OAuthTokenFile != ""
	switch {
	case oauth && b.SASL != "oauthbearer":
		return Invalid("sasl", "must be oauthbearer to use an OAuth token")
	case b.SASL == "oauthbearer" && (b.OAuthTokenURL == "") == (b.OAuthTokenFile == ""):
		return Invalid("sasl", "oauthbearer needs either oauth-token-url or oauth-token-file")
	case b.SASL == "none" && (b.SASLUsername != "" || b.SASLPassword.Reveal() != ""):
		return Invalid("sasl", "must name a mechanism to use sasl-username and sasl-password")
	case b.SASL == "none" || b.OAuthTokenFile != "":
		return nil
	case b.SASLUsername == "":
		return Invalid("sasl-username", "is needed for %s", b.SASL)
	case b.SASLPassword.Reveal() == "":
		return Invalid("sasl-password", "is needed for %s: set ESCALIER_SASL_PASSWORD or sasl-password-file", b.SASL)
	}
	return nil
}

// checkExposure refuses to send a secret in the clear unless that was asked for. SCRAM sends none.
func (b *Bus) checkExposure() error {
	switch {
	case b.SASLPlaintext:
	case !b.TLS && (b.SASL == "plain" || b.SASL == "oauthbearer"):
		return Invalid("sasl", "%s sends its secret in the clear: set tls, or sasl-plaintext to allow it", b.SASL)
	case b.OAuthTokenURL != "" && !strings.HasPrefix(b.OAuthTokenURL, "https://"):
		return Invalid("oauth-token-url", "must begin with https://, unless sasl-plaintext is set")
	}
	return nil
}
