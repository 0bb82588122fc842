//go:build integration

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"hash"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"escalier/internal/kafkatest"
)

const (
	alicePassword = "correct-horse"
	loginModules  = "org.apache.kafka.common.security."
)

// A secureBus is Apache Kafka with its authorizer on. Alice, however she logs in, has no rights
// until they are granted; the plaintext listener is the administrator's.
type secureBus struct {
	*kafkatest.Cluster
	admin *kafka.Client
	// broker and alice are self-signed, and the broker trusts alice.
	broker, alice certificate
}

type certificate struct{ pem, keyPEM, file, keyFile string }

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func newCertificate(t *testing.T, name string) (c certificate) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	c.pem = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	c.keyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	c.file, c.keyFile = writeFile(t, c.pem), writeFile(t, c.keyPEM)
	return c
}

func startSecureBus(t *testing.T) *secureBus {
	b := &secureBus{broker: newCertificate(t, "broker"), alice: newCertificate(t, "alice")}
	b.Cluster = kafkatest.Start(t, kafkatest.Options{
		Listeners: map[string]string{"MUTUAL": "SSL", "SASL": "SASL_SSL", "CLEAR": "SASL_PLAINTEXT"},
		Properties: map[string]string{
			"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"super.users":           "User:ANONYMOUS",

			"ssl.keystore.type": "PEM", "ssl.keystore.certificate.chain": b.broker.pem, "ssl.keystore.key": b.broker.keyPEM,
			"ssl.truststore.type": "PEM", "ssl.truststore.certificates": b.alice.pem,
			"ssl.principal.mapping.rules":          "RULE:^CN=(.*)$/$1/",
			"listener.name.mutual.ssl.client.auth": "required",

			"listener.name.sasl.sasl.enabled.mechanisms":         "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
			"listener.name.sasl.plain.sasl.jaas.config":          loginModules + `plain.PlainLoginModule required user_alice="` + alicePassword + `";`,
			"listener.name.sasl.scram-sha-512.sasl.jaas.config":  loginModules + "scram.ScramLoginModule required;",
			"listener.name.sasl.oauthbearer.sasl.jaas.config":    loginModules + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
			"listener.name.clear.sasl.enabled.mechanisms":        "SCRAM-SHA-256",
			"listener.name.clear.scram-sha-256.sasl.jaas.config": loginModules + "scram.ScramLoginModule required;",
		},
	})
	transport := &kafka.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	b.admin = &kafka.Client{Addr: kafka.TCP(b.Addrs()...), Transport: transport}
	b.addSCRAM(t, kafka.ScramMechanismSha256, sha256.New)
	b.addSCRAM(t, kafka.ScramMechanismSha512, sha512.New)
	return b
}

func (b *secureBus) addSCRAM(t *testing.T, mechanism kafka.ScramMechanism, digest func() hash.Hash) {
	const iterations, salt = 4096, "salt"
	salted, err := pbkdf2.Key(digest, alicePassword, []byte(salt), iterations, digest().Size())
	require.NoError(t, err)
	response, err := b.admin.AlterUserScramCredentials(t.Context(), &kafka.AlterUserScramCredentialsRequest{
		Upsertions: []kafka.UserScramCredentialsUpsertion{{Name: "alice", Mechanism: mechanism, Iterations: iterations, Salt: []byte(salt), SaltedPassword: salted}},
	})
	require.NoError(t, err)
	require.NoError(t, response.Results[0].Error)
}

// A right is an ACL of alice's, in the words of kafka-acls.sh. It covers every name with that prefix.
type right struct{ operation, resource, prefix string }

// grant returns once the broker enforces the rights.
func (b *secureBus) grant(t *testing.T, rights ...right) {
	for _, r := range rights {
		entry := kafka.ACLEntry{
			ResourceName: r.prefix, ResourcePatternType: kafka.PatternTypePrefixed,
			Principal: "User:alice", Host: "*", PermissionType: kafka.ACLPermissionTypeAllow,
		}
		require.NoError(t, entry.Operation.UnmarshalText([]byte(r.operation)))
		require.NoError(t, entry.ResourceType.UnmarshalText([]byte(r.resource)))
		created, err := b.admin.CreateACLs(t.Context(), &kafka.CreateACLsRequest{ACLs: []kafka.ACLEntry{entry}})
		require.NoError(t, err)
		require.NoError(t, created.Errors[0])
		require.Eventually(t, func() bool {
			found, err := b.admin.DescribeACLs(t.Context(), &kafka.DescribeACLsRequest{Filter: kafka.ACLFilter{
				ResourceTypeFilter: entry.ResourceType, ResourceNameFilter: r.prefix, ResourcePatternTypeFilter: kafka.PatternTypePrefixed,
				Operation: entry.Operation, PermissionType: kafka.ACLPermissionTypeAllow,
			}})
			return err == nil && len(found.Resources) > 0
		}, time.Minute, 5*time.Millisecond)
	}
}

func (b *secureBus) createTopic(t *testing.T, name, policy string) {
	created, err := b.admin.CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: name, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: []kafka.ConfigEntry{{ConfigName: "cleanup.policy", ConfigValue: policy}},
	}}})
	require.NoError(t, err)
	require.NoError(t, created.Errors[name])
}
