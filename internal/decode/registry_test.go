package decode_test

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/schemas"
)

const (
	firstSchema  = `{"type":"record","name":"R","fields":[{"name":"sensor","type":"string"},{"name":"t","type":"float"},{"name":"rh","type":"int"}]}`
	secondSchema = `{"type":"record","name":"R","fields":[{"name":"new","type":"long"},{"name":"t","type":["null","double"]},{"name":"sensor","type":"string"}]}`
)

// A registry is a fake behind TLS and basic authentication, which can be made to fail.
type registry struct {
	*srfake.Registry
	input             config.Input
	key               crypto.PrivateKey
	requests, failure atomic.Int32
}

func startRegistry(t *testing.T, clients tls.ClientAuthType) *registry {
	r := &registry{Registry: srfake.NewRegistry(srfake.WithAuth("Basic " + base64.StdEncoding.EncodeToString([]byte("user:hush"))))}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if status := r.failure.Load(); status != 0 {
			http.Error(w, "not now", int(status))
			return
		}
		r.Handler().ServeHTTP(w, request)
	}))
	server.TLS = &tls.Config{ClientAuth: clients}
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pemFile(t, "CERTIFICATE", server.Certificate().Raw)
	r.key = server.TLS.Certificates[0].PrivateKey
	r.input = config.Input{Registry: server.URL, RegistryUser: "user", RegistryPassword: config.NewSecret("hush"), RegistryCA: authority}
	return r
}

func pemFile(t *testing.T, kind string, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}

func (r *registry) header(t *testing.T, subject string, schema sr.Schema) string {
	id, _, err := r.RegisterSchema(subject, schema)
	require.NoError(t, err)
	return string(schemas.ConfluentFraming(id))
}

func (r *registry) framed(t *testing.T, schema string, native map[string]any) string {
	codec, err := goavro.NewCodec(schema)
	require.NoError(t, err)
	data, err := codec.BinaryFromNative(nil, native)
	require.NoError(t, err)
	return r.header(t, "readings-value", sr.Schema{Schema: schema}) + string(data)
}

func TestSchemasEvolveInMidTopicAndAreFetchedOnce(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	first := r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2})
	second := r.framed(t, secondSchema, map[string]any{"sensor": "b", "t": goavro.Union("double", 3), "new": 9})
	format := open(t, r.input)
	choice, err := format.Choose(t.Context(), messages(first))
	require.NoError(t, err)
	a, b := "a|"+sent+"|[2 1]", "b|"+sent+"|[NaN 3]"
	assert.Equal(t, []string{a, b, a, b}, describe(appendAll(t, format.Decoder(choice.Features), messages(first, second, first, second))))
	assert.EqualValues(t, 2, r.requests.Load())
}

func TestARenamedFieldIsFoundByItsAlias(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	first := r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2})
	renamed := r.framed(t, `{"type":"record","name":"R","fields":[{"name":"probe","aliases":["sensor"],"type":"string"},
		{"name":"celsius","aliases":["old","t"],"type":"int"},{"name":"rh","aliases":["t"],"type":"int"}]}`, map[string]any{"probe": "b", "celsius": 3, "rh": 4})
	r.input.ID = "sensor"
	batch := appendAll(t, open(t, r.input).Decoder([]string{"rh", "t"}), messages(first, renamed))
	assert.Equal(t, []string{"a|" + sent + "|[2 1]", "b|" + sent + "|[4 3]"}, describe(batch))
}

func TestAMarkerMatchesAFloatOf32Bits(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	r.input.Missing = []string{"-999.9"}
	m := messages(r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": float32(-999.9), "rh": 2}))
	assert.Equal(t, []string{"a|" + sent + "|[2 NaN]"}, describe(appendAll(t, open(t, r.input).Decoder([]string{"rh", "t"}), m)))
}

func TestMutualTLS(t *testing.T) {
	r := startRegistry(t, tls.RequireAnyClientCert)
	m := messages(r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2}))
	_, err := open(t, r.input).Choose(t.Context(), m)
	require.ErrorIs(t, err, decode.ErrUnavailable)

	key, err := x509.MarshalPKCS8PrivateKey(r.key)
	require.NoError(t, err)
	r.input.RegistryCert, r.input.RegistryKey = r.input.RegistryCA, pemFile(t, "PRIVATE KEY", key)
	features, _ := decodeAll(t, r.input, m)
	assert.Equal(t, []string{"rh", "t"}, features)
}

func TestReferencesAndOtherSchemaTypes(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	r.header(t, "air", sr.Schema{Schema: `{"type":"record","name":"x.Air","fields":[{"name":"t","type":"int"}]}`})
	referring := r.header(t, "a", sr.Schema{
		Schema:     `{"type":"record","name":"R","fields":[{"name":"air","type":"x.Air"}]}`,
		References: []sr.SchemaReference{{Name: "x.Air", Subject: "air", Version: 1}},
	})
	json := r.header(t, "b", sr.Schema{Schema: `{"type":"object"}`, Type: sr.TypeJSON})
	protobuf := r.header(t, "c", sr.Schema{Schema: `syntax = "proto3"; message R {}`, Type: sr.TypeProtobuf})
	_, batch := decodeAll(t, r.input, messages(referring+"\x02", json+`{"air":{"t":2}}`, protobuf, "\x00\x00\x00\x01\x00"))
	assert.Equal(t, []string{"|" + sent + "|[1]", "|" + sent + "|[2]", "rejected: unknown-schema", "rejected: unknown-schema"}, describe(batch))
}

func TestAnOutageRejectsNothing(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	m := messages(r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2}))
	format := open(t, r.input)
	decoder := format.Decoder([]string{"t"})
	var batch schemas.Batch
	for _, status := range []int32{http.StatusServiceUnavailable, http.StatusNotFound, http.StatusTooManyRequests, http.StatusOK} {
		r.failure.Store(status)
		require.ErrorIs(t, decoder.Append(t.Context(), &batch, &m[0]), decode.ErrUnavailable)
		_, err := format.Choose(t.Context(), m)
		require.ErrorIs(t, err, decode.ErrUnavailable)
	}
	r.failure.Store(0)
	require.NoError(t, decoder.Append(t.Context(), &batch, &m[0]))
	assert.Equal(t, []string{"a|" + sent + "|[1]"}, describe(batch))
}

func TestAWrongPasswordOrAuthorityIsNamed(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	m := messages(r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2}))
	wrongPassword, noAuthority := r.input, r.input
	wrongPassword.RegistryPassword, noAuthority.RegistryCA = config.NewSecret("guess"), ""
	for cause, input := range map[string]config.Input{"schema-registry-password": wrongPassword, "certificate": noAuthority} {
		_, err := open(t, input).Choose(t.Context(), m)
		require.ErrorIs(t, err, decode.ErrUnavailable)
		assert.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), input.RegistryPassword.Reveal())
	}
}

func TestRegister(t *testing.T) {
	r := startRegistry(t, tls.NoClientCert)
	format := open(t, r.input)
	require.True(t, format.HasRegistry())
	id, err := format.Register(t.Context(), "events-value", schemas.EventSchema)
	require.NoError(t, err)
	stored, _ := r.GetSchema("events-value", 1)
	assert.Equal(t, stored.ID, id)

	require.NoError(t, r.SetMode("events-value", sr.ModeReadOnly))
	again, err := format.Register(t.Context(), "events-value", schemas.EventSchema)
	require.NoError(t, err)
	assert.Equal(t, id, again)
	_, err = format.Register(t.Context(), "events-value", firstSchema)
	assert.ErrorContains(t, err, "refuses the schema for the subject events-value")

	r.failure.Store(http.StatusBadGateway)
	_, err = format.Register(t.Context(), "other-value", firstSchema)
	assert.ErrorIs(t, err, decode.ErrUnavailable)
}
