//go:build integration

package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unsignedToken is a JWT of the kind that Kafka's built-in validator takes.
func unsignedToken(expires time.Time) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"alice","exp":%d}`, expires.Unix())) + "."
}

// tokenService answers with a token for alice's credentials, and with a refusal
// that quotes any others.
func tokenService(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := request.BasicAuth(); secret != alicePassword {
			http.Error(w, "not "+secret+request.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, unsignedToken(time.Now().Add(time.Hour)))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// transcript runs a command with the most verbose log, and returns all that it printed.
func transcript(t *testing.T, args ...[]string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out, log bytes.Buffer
	root := rootCommand()
	root.SetArgs(append(slices.Concat(args...), "--log-level", "debug"))
	root.SetOut(&out)
	root.SetErr(&log)
	err := root.ExecuteContext(ctx)
	require.NoError(t, ctx.Err(), "%s", &log)
	text := fmt.Sprint(&out, &log, err)
	for _, secret := range []string{alicePassword, "wrong-horse", "eyJ", "PRIVATE KEY"} {
		require.NotContains(t, text, secret)
	}
	return text, err
}

func TestIntegrationSecurity(t *testing.T) {
	bus, file, tokenURL := startSecureBus(t), twoRooms(t), tokenService(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	secure := func(listener string, more ...string) []string {
		return append([]string{"--brokers", bus.Listener(listener), "--tls-ca", bus.broker.file}, more...)
	}
	alice := func(mechanism, password string) []string {
		return []string{"--sasl", mechanism, "--sasl-username", "alice", "--sasl-password-file", writeFile(t, password+"\n")}
	}
	token := func(expires time.Time) []string {
		return secure("SASL", "--sasl", "oauthbearer", "--oauth-token-file", writeFile(t, unsignedToken(expires)), "--oauth-extensions", "tenant=lab")
	}
	oauthClient := func(password string) []string {
		return append(secure("SASL", alice("oauthbearer", password)...), "--oauth-token-url", tokenURL, "--sasl-plaintext")
	}
	commands := map[string][]string{
		"replay": {"replay", file}, "check": {"check"}, "run": {"run", "--until-end"}, "tail": {"tail", "--until-end"},
		"state": {"state", "list"}, "alert": {"alert", "--until-end", "--alertmanager", receiver.URL},
	}
	mutual := secure("MUTUAL", "--tls-cert", bus.alice.file, "--tls-key", bus.alice.keyFile)

	t.Run("every command logs in every way", func(t *testing.T) {
		bus.grant(t, right{"All", "Topic", "open-"}, right{"All", "Group", "open-"}, right{"All", "TransactionalId", "open-"})
		for name, login := range map[string][]string{
			"mutual":       mutual,
			"plain":        secure("SASL", alice("plain", alicePassword)...),
			"scram-512":    secure("SASL", alice("scram-sha-512", alicePassword)...),
			"scram-256":    append(alice("scram-sha-256", alicePassword), "--brokers", bus.Listener("CLEAR")),
			"token-file":   token(time.Now().Add(time.Hour)),
			"oauth-client": oauthClient(alicePassword),
		} {
			for _, command := range []string{"replay", "check", "run", "state", "alert", "tail"} {
				text, err := transcript(t, commands[command], login, []string{"--group", "open-" + name, "--input-topic", "open-" + name})
				require.NoError(t, err, "%s with %s: %s", command, name, text)
				if command == "tail" {
					assert.Equal(t, 3, strings.Count(text, "window.closed"), name)
				}
			}
		}
	})

	t.Run("a failed login names its cause", func(t *testing.T) {
		stranger := newCertificate(t, "stranger")
		for _, test := range []struct {
			cause string
			login []string
		}{
			{"SASL Authentication Failed", secure("SASL", alice("plain", "wrong-horse")...)},
			{"SASL Authentication Failed", secure("SASL", alice("scram-sha-512", "wrong-horse")...)},
			{"Unsupported SASL Mechanism", secure("SASL", alice("scram-sha-256", alicePassword)...)},
			{"the token was refused", token(time.Now().Add(-time.Hour))},
			{"oauth-token-url refused", oauthClient("wrong-horse")},
			{"tls-ca", []string{"--brokers", bus.Listener("SASL"), "--tls"}},
			{"tls-server-name", append(mutual, "--tls-server-name", "elsewhere")},
			{"tls-cert", secure("MUTUAL")},
			{"tls-cert", secure("MUTUAL", "--tls-cert", stranger.file, "--tls-key", stranger.keyFile)},
			{"need tls or sasl", []string{"--brokers", bus.Listener("MUTUAL")}},
			{"need tls or sasl", []string{"--brokers", bus.Listener("CLEAR")}},
		} {
			_, err := transcript(t, []string{"run"}, test.login)
			assert.ErrorContains(t, err, test.cause, test.login)
		}
	})

	// The rights are those of docs/security.md. Each command fails, naming the next right, until it has them all.
	t.Run("least rights", func(t *testing.T) {
		for name, policy := range map[string]string{
			"readings": "delete", "escalier-events": "delete", "escalier-dead-letters": "delete", "escalier-checkpoints": "compact", "escalier-alertmanager": "compact",
		} {
			bus.createTopic(t, name, policy)
		}
		needs := func(command string, rights ...right) {
			for len(rights) > 0 {
				_, err := transcript(t, commands[command], mutual)
				require.Error(t, err, "%s does without %v", command, rights)
				next := slices.IndexFunc(rights, func(r right) bool {
					named := fmt.Sprintf(` on %s "%s`, r.resource, r.prefix)
					return strings.Contains(err.Error(), "missing ACL "+r.operation+named) || strings.Contains(err.Error(), "missing ACL Describe"+named)
				})
				require.GreaterOrEqual(t, next, 0, "%s: %v", command, err)
				if command == "run" {
					report, _ := transcript(t, commands["check"], mutual)
					assert.Regexp(t, fmt.Sprintf(`FAIL.*missing ACL \w+ on %s "%s`, rights[next].resource, rights[next].prefix), report)
				}
				bus.grant(t, rights[next])
				rights = slices.Delete(rights, next, next+1)
			}
			text, err := transcript(t, commands[command], mutual)
			require.NoError(t, err, text)
		}
		needs("replay", right{"Write", "Topic", "readings"})
		needs("run", right{"Read", "Topic", "readings"}, right{"Read", "Group", "escalier"}, right{"Write", "TransactionalId", "escalier/"},
			right{"Write", "Topic", "escalier-events"}, right{"Write", "Topic", "escalier-dead-letters"},
			right{"Read", "Topic", "escalier-checkpoints"}, right{"Write", "Topic", "escalier-checkpoints"})
		needs("check")
		needs("state")
		needs("tail", right{"Read", "Topic", "escalier-events"})
		needs("alert", right{"Read", "Topic", "escalier-alertmanager"}, right{"Write", "Topic", "escalier-alertmanager"},
			right{"DescribeConfigs", "Topic", "escalier-alertmanager"}, right{"Write", "TransactionalId", "escalier-alertmanager"})

		for _, command := range []string{"check", "run"} {
			_, err := transcript(t, commands[command], mutual, []string{"--output-topic", "escalier-events-2"})
			assert.ErrorContains(t, err, `missing ACL Create on Topic "escalier-events-2"`)
		}
	})
}
