package consumer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"escalier/config"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A Report says whether the service would run with some settings.
type Report struct {
	Verdicts []Verdict
	// Sample holds the input's first records as the service would read them, with these Features.
	Sample   schemas.Batch
	Features []string
}

// A Verdict is about one thing that the service needs.
type Verdict struct {
	Subject, Remark string
	// Err is nil if all is well.
	Err error
}

// Check tries what the service does when it starts, but writes nothing and disturbs no member. It
// returns an error only if it cannot connect; other problems are in the report.
func Check(ctx context.Context, settings *config.Settings) (*Report, error) {
	c := &checker{Service: New(settings, Options{})}
	err := c.open()
	if err != nil {
		return nil, err
	}
	if c.client, err = wire.Dial(ctx, settings.Bus); err != nil {
		return nil, err
	}
	defer c.client.Close()
	c.note("brokers", strings.Join(c.client.Brokers(), ", "), nil)

	input, err := c.client.Describe(ctx, settings.InputTopic)
	if err == nil {
		err = c.need(ctx, "Read", wire.ResourceTopic, input.Name)
	}
	readable := c.note("topic "+settings.InputTopic, partitionCount(input), err)
	input.Partitions = max(input.Partitions, 1)
	restorable := c.note("group "+settings.Group, "may be joined", c.need(ctx, "Read", wire.ResourceGroup, settings.Group))
	c.checkTransactionalIDs(ctx, input)
	for _, spec := range c.ownTopics(input.Partitions) {
		remark, err := c.checkOwnTopic(ctx, spec)
		if !c.note("topic "+spec.Name, remark, err) && spec.Name == settings.CheckpointTopic {
			restorable = false
		}
	}
	if readable && restorable {
		remark, err := c.checkCheckpoints(ctx, input)
		c.note("checkpoints", remark, err)
	}
	if readable {
		remark, err := c.checkRecords(ctx)
		c.note("records", remark, err)
	}
	return &c.report, ctx.Err()
}

type checker struct {
	*Service
	report Report
}

// note records a verdict and reports whether it is good.
func (c *checker) note(subject, remark string, err error) bool {
	c.report.Verdicts = append(c.report.Verdicts, Verdict{subject, remark, err})
	return err == nil
}

func (c *checker) need(ctx context.Context, operation, resource, name string) error {
	return c.client.Verify(ctx, wire.ACL{Operation: operation, Resource: resource, Name: name})
}

func (c *checker) task(id int32) *task { return &task{Service: c.Service, id: id, log: c.log} }

func partitionCount(topic wire.Topic) string { return fmt.Sprintf("partitions: %d", topic.Partitions) }

func (c *checker) checkTransactionalIDs(ctx context.Context, input wire.Topic) {
	var id string
	var err error
	tasks := c.scope.tasks(input.Partitions)
	for task := 0; task < tasks && err == nil; task++ {
		id = c.transactionalID(int32(task))
		err = c.need(ctx, "Write", wire.ResourceTransactionalID, id)
	}
	c.note("transactional ids", fmt.Sprintf("%d, up to %s", tasks, id), err)
}

func (c *checker) checkOwnTopic(ctx context.Context, spec wire.TopicSpec) (string, error) {
	topic, err := c.client.Describe(ctx, spec.Name)
	missing, isCheckpoints := errors.Is(err, wire.ErrNoTopic), spec.Name == c.settings.CheckpointTopic
	if err != nil && !missing {
		return "", err
	}
	var problems []error
	for _, right := range []struct {
		operation string
		needed    bool
	}{
		{"Create", missing}, {"Write", true}, {"Read", isCheckpoints},
		{"Alter", isCheckpoints && !missing && topic.Partitions < spec.Partitions},
	} {
		if right.needed {
			problems = append(problems, c.need(ctx, right.operation, wire.ResourceTopic, spec.Name))
		}
	}
	if err := errors.Join(problems...); err != nil || missing {
		return "missing, and will be created", err
	}
	settings, err := c.client.TopicConfig(ctx, spec.Name)
	if denied, ok := errors.AsType[*wire.DeniedError](err); ok {
		return "cleanup.policy cannot be checked without " + denied.String(), nil
	} else if err != nil {
		return "", err
	}
	return partitionCount(topic) + ", cleanup.policy=" + settings["cleanup.policy"], checkPolicy(spec, settings)
}

// checkCheckpoints also takes the features that a checkpoint has fixed.
func (c *checker) checkCheckpoints(ctx context.Context, input wire.Topic) (string, error) {
	topic, err := c.client.Describe(ctx, c.settings.CheckpointTopic)
	if errors.Is(err, wire.ErrNoTopic) {
		_, err := c.task(0).firstManifest(ctx, input)
		return "none yet", err
	}
	var records int64
	for id := range int32(min(topic.Partitions, c.scope.tasks(input.Partitions))) {
		stored, err := c.peek(ctx, id)
		if err != nil {
			return "", err
		}
		at, _, err := c.task(id).resume(ctx, stored, input)
		if err != nil {
			return "", fmt.Errorf("task %d: %w", id, err)
		}
		if len(at.Features) == 0 {
			continue
		}
		c.report.Features, records = at.Features, records+at.Records
		units, _ := stored.Open()
		if _, err := c.newPipeline(id, at, units, nil); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("they fit the settings, after %d records", records), err
}

func (c *checker) checkRecords(ctx context.Context) (string, error) {
	t, r := c.task(0), &c.report
	starts, err := c.client.Offsets(ctx, c.settings.InputTopic, wire.Place(c.settings.From))
	if err != nil {
		return "", err
	}
	ends, err := t.inputEnds(ctx)
	if err != nil {
		return "", err
	}
	sample, err := t.sample(ctx, starts, ends)
	if err != nil || len(sample) == 0 {
		return "none to read yet, so the input settings are untried", err
	}
	if r.Features == nil {
		choice, err := c.format.Choose(ctx, sample)
		if err != nil && !registryAway(err) { // The service would wait for a registry, which we must not.
			choice, _, err = t.choose(ctx, starts, ends)
		}
		if err != nil {
			return "", err
		}
		choice.Log()
		r.Features = choice.Features
		if _, err := c.newPipeline(0, &schemas.Manifest{Features: r.Features}, nil, nil); err != nil {
			return "", err
		}
	}
	decoder := c.format.Decoder(r.Features)
	for i := range sample {
		if err := decoder.Append(ctx, &r.Sample, &sample[i]); err != nil {
			return "", err
		}
	}
	return c.judgeSample()
}

func (c *checker) judgeSample() (string, error) {
	sample, rejected := &c.report.Sample, 0
	for _, record := range sample.Records {
		if record.Rejection != nil {
			rejected++
		}
	}
	remark := fmt.Sprintf("the first %d give %d readings, and %d are rejected", len(sample.Records), len(sample.Times), rejected)
	if float64(rejected) > c.settings.MaxRejected*float64(len(sample.Records)) {
		return "", errors.New(remark + ": more than max-rejected allows")
	}
	return remark, nil
}
