package decode_test

import (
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
	requests, failure atomic.Int32
}

func startRegistry(t *testing.T) *registry {
	r := &registry{Registry: srfake.NewRegistry(srfake.WithAuth("Basic " + base64.StdEncoding.EncodeToString([]byte("user:hush"))))}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if status := r.failure.Load(); status != 0 {
			http.Error(w, "not now", int(status))
			return
		}
		r.Handler().ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	r.input = config.Input{Registry: server.URL, RegistryUser: "user", RegistryPassword: config.NewSecret("hush"), RegistryCA: authority}
	return r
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
	r := startRegistry(t)
	first := r.framed(t, firstSchema, map[string]any{"sensor": "a", "t": 1, "rh": 2})
	second := r.framed(t, secondSchema, map[string]any{"sensor": "b", "t": goavro.Union("double", 3), "new": 9})
	format := open(t, r.input)
	choice, err := format.Choose(t.Context(), messages(first))
	require.NoError(t, err)
	a, b := "a|"+sent+"|[2 1]", "b|"+sent+"|[NaN 3]"
	assert.Equal(t, []string{a, b, a, b}, describe(appendAll(t, format.Decoder(choice.Features), messages(first, second, first, second))))
	assert.EqualValues(t, 2, r.requests.Load())
}

func TestReferencesAndOtherSchemaTypes(t *testing.T) {
	r := startRegistry(t)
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
	r := startRegistry(t)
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
	r := startRegistry(t)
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
	r := startRegistry(t)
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
