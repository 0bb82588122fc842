package decode

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"escalier/config"
	"escalier/internal/avro"
	"escalier/schemas"
)

const (
	registryTimeout = 10 * time.Second
	// unknownFor is how long the registry's word that it lacks an id is believed.
	unknownFor = 10 * time.Second
	maxWriters = 4096
	// schemaNotFound is the registry's error code for an id that it lacks.
	schemaNotFound = 40403
)

// A writer is what a schema id stands for: an Avro schema, JSON if that is nil, or a rejection.
type writer struct {
	id        uint32
	schema    *avro.Schema
	rejection *schemas.Rejection
	fetched   time.Time
}

// A registry caches the answers of a Schema Registry.
type registry struct {
	client  *sr.Client
	mutex   sync.Mutex
	writers map[uint32]writer
}

func newRegistry(input config.Input) (*registry, error) {
	security, err := config.ClientTLS("schema-registry", input.RegistryCA, input.RegistryCert, input.RegistryKey)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = security
	options := []sr.ClientOpt{
		sr.URLs(strings.TrimSuffix(input.Registry, "/")),
		sr.HTTPClient(&http.Client{Transport: transport, Timeout: registryTimeout}),
	}
	if input.RegistryUser != "" {
		options = append(options, sr.BasicAuth(input.RegistryUser, input.RegistryPassword.Reveal()))
	}
	client, err := sr.NewClient(options...)
	return &registry{client: client, writers: map[uint32]writer{}}, err
}

// HasRegistry reports whether a Schema Registry is set.
func (f *Format) HasRegistry() bool { return f.registry != nil }

// Register registers an Avro schema under the subject, unless it is there, and returns its id.
// An error that trying again may cure is ErrUnavailable. There must be a registry.
func (f *Format) Register(ctx context.Context, subject, schema string) (int, error) {
	// Looking up first needs no right to write.
	if found, err := f.registry.client.LookupSchema(ctx, subject, sr.Schema{Schema: schema}); err == nil {
		return found.ID, nil
	}
	id, err := f.registry.client.RegisterSchema(ctx, subject, sr.Schema{Schema: schema}, -1, -1)
	var refusal *sr.ResponseError
	switch {
	case err == nil:
		return id, nil
	case errors.As(err, &refusal) && refusal.StatusCode < 500 &&
		refusal.StatusCode != http.StatusTooManyRequests && refusal.StatusCode != http.StatusRequestTimeout:
		return 0, fmt.Errorf("the Schema Registry refuses the schema for the subject %s: HTTP %d: %.200w", subject, refusal.StatusCode, err)
	}
	return 0, unavailable(err)
}

func (d *Decoder) walkRegistered(ctx context.Context, id uint32, data []byte) (err error) {
	if d.writer.id != id || d.writer.fetched.IsZero() || d.writer.rejection != nil {
		if d.writer, err = d.format.registry.writer(ctx, id); err != nil {
			return err
		}
	}
	switch {
	case d.writer.rejection != nil:
		return d.writer.rejection
	case d.writer.schema == nil:
		return d.walkJSON(data)
	}
	return d.walkDatum(d.writer.schema, data)
}

func (r *registry) writer(ctx context.Context, id uint32) (writer, error) {
	r.mutex.Lock()
	w, known := r.writers[id]
	r.mutex.Unlock()
	if known && (w.rejection == nil || time.Since(w.fetched) < unknownFor) {
		return w, nil
	}
	w = writer{id: id, fetched: time.Now()}
	var err error
	if w.schema, err = r.fetch(ctx, int(int32(id))); err != nil && !errors.As(err, &w.rejection) {
		return writer{}, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.writers) >= maxWriters {
		clear(r.writers)
	}
	r.writers[id] = w
	return w, nil
}

// fetch returns the Avro schema with this id, or nil for a JSON Schema. Only the registry's own
// word that it has no such id rejects a record: a wrong password or address must not.
func (r *registry) fetch(ctx context.Context, id int) (*avro.Schema, error) {
	if id < 0 {
		return nil, reject(UnknownSchema, "%d is no schema id", id)
	}
	found, err := r.client.SchemaByID(ctx, id)
	var refusal *sr.ResponseError
	switch {
	case errors.As(err, &refusal) && refusal.ErrorCode == schemaNotFound:
		return nil, reject(UnknownSchema, "the Schema Registry has no schema with the id %d", id)
	case err != nil:
		return nil, unavailable(err)
	case found.Schema == "":
		return nil, unavailable(errors.New("its answer holds no schema"))
	case found.Type == sr.TypeJSON:
		return nil, nil
	case found.Type != sr.TypeAvro:
		return nil, reject(UnknownSchema, "the schema with the id %d is %s, which is not supported", id, found.Type)
	}
	references, err := r.references(ctx, found, map[sr.SchemaReference]bool{})
	if err != nil {
		return nil, unavailable(err)
	}
	schema, err := avro.Parse(found.Schema, references...)
	if err != nil {
		return nil, reject(UnknownSchema, "the schema with the id %d is %v", id, err)
	}
	return schema, nil
}

// references returns the schemas that s depends on, each after those that it needs.
func (r *registry) references(ctx context.Context, s sr.Schema, seen map[sr.SchemaReference]bool) (texts []string, err error) {
	for _, reference := range s.References {
		if seen[reference] {
			continue
		}
		seen[reference] = true
		found, err := r.client.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
		if err != nil {
			return nil, err
		}
		needed, err := r.references(ctx, found.Schema, seen)
		if err != nil {
			return nil, err
		}
		texts = append(append(texts, needed...), found.Schema.Schema)
	}
	return texts, nil
}

func unavailable(err error) error {
	var refusal *sr.ResponseError
	if !errors.As(err, &refusal) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden {
		return fmt.Errorf("%w: HTTP %d: check schema-registry-user and schema-registry-password", ErrUnavailable, refusal.StatusCode)
	}
	return fmt.Errorf("%w: HTTP %d from %s: %.200w", ErrUnavailable, refusal.StatusCode, refusal.URL, err)
}
