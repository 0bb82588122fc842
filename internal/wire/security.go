package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"escalier/config"
)

// newTLS returns nil for a plaintext bus.
func newTLS(bus config.Bus) (*tls.Config, error) {
	if !bus.TLS {
		return nil, nil
	}
	settings, err := config.ClientTLS("tls", bus.TLSCA, bus.TLSCert, bus.TLSKey)
	if err == nil {
		settings.ServerName = bus.TLSServerName
	}
	return settings, err
}

// newMechanism returns nil for a bus without SASL.
func newMechanism(bus config.Bus) (sasl.Mechanism, error) {
	switch bus.SASL {
	case "plain":
		return plain.Mechanism{Username: bus.SASLUsername, Password: bus.SASLPassword.Reveal()}, nil
	case "scram-sha-256":
		return newSCRAM(scram.SHA256, bus)
	case "scram-sha-512":
		return newSCRAM(scram.SHA512, bus)
	case "oauthbearer":
		return newBearer(bus), nil
	}
	return nil, nil
}

func newSCRAM(hash scram.Algorithm, bus config.Bus) (sasl.Mechanism, error) {
	mechanism, err := scram.Mechanism(hash, bus.SASLUsername, bus.SASLPassword.Reveal())
	if err != nil {
		// The library's error quotes the password.
		return nil, config.Invalid("sasl-password", "or sasl-username holds a character that SCRAM does not allow")
	}
	return mechanism, nil
}

var errTokenService = errors.New("the OAuth token service is unavailable")

// A bearer is the OAUTHBEARER mechanism of RFC 7628, which kafka-go lacks.
type bearer struct {
	token      func() (string, error)
	extensions []string
}

func newBearer(bus config.Bus) bearer {
	if bus.OAuthTokenURL != "" {
		return bearer{grantedToken(bus), bus.OAuthExtensions}
	}
	return bearer{extensions: bus.OAuthExtensions, token: func() (string, error) {
		content, err := os.ReadFile(bus.OAuthTokenFile)
		if err != nil {
			return "", config.Invalid("oauth-token-file", "%v", err)
		}
		return strings.TrimSpace(string(content)), nil
	}}
}

// grantedToken asks for a token with the client's credentials, and again when it expires.
func grantedToken(bus config.Bus) func() (string, error) {
	credentials := clientcredentials.Config{
		ClientID: bus.SASLUsername, ClientSecret: bus.SASLPassword.Reveal(),
		TokenURL: bus.OAuthTokenURL, Scopes: bus.OAuthScopes,
	}
	tokens := credentials.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: requestTimeout}))
	return func() (string, error) {
		token, err := tokens.Token()
		if err != nil {
			return "", tokenError(err)
		}
		return token.AccessToken, nil
	}
}

// tokenError leaves out the URL and the reply's body, which may hold a secret.
func tokenError(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refusal.Response.StatusCode; status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
			return fmt.Errorf("%w: status %d", errTokenService, status)
		}
		return fmt.Errorf("oauth-token-url refused sasl-username and sasl-password: status %d", refusal.Response.StatusCode)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%w: %w", errTokenService, err)
}

func (bearer) Name() string { return "OAUTHBEARER" }

func (b bearer) Start(context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.token()
	fields := append([]string{"n,,", "auth=Bearer " + token}, b.extensions...)
	return b, []byte(strings.Join(fields, "\x01") + "\x01\x01"), err
}

// Next reads the broker's answer, which is empty on success and a JSON status otherwise.
func (bearer) Next(_ context.Context, challenge []byte) (done bool, response []byte, err error) {
	if len(challenge) > 0 {
		return false, nil, fmt.Errorf("%w: the token was refused: %q", kafka.SASLAuthenticationFailed, challenge)
	}
	return true, nil, nil
}
