package wire

import (
	"context"
	"errors"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/createpartitions"
	"github.com/segmentio/kafka-go/protocol/createtopics"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
)

// A TopicSpec says how to create a topic. The replication factor is the broker's default.
type TopicSpec struct {
	Name       string
	Partitions int
	Config     map[string]string
}

// Describe asks the cluster about a topic. The error is ErrNoTopic if there is none.
func (c *Client) Describe(ctx context.Context, name string) (topic Topic, err error) {
	err = retry(ctx, patience, Transient, func() error {
		topic, err = c.lookUp(ctx, name)
		return err
	})
	return topic, while(err, "topic %s", name)
}

// Ensure describes a topic, after creating it if it is missing. A topic that exists needs no right
// to create it, and is left as it is.
func (c *Client) Ensure(ctx context.Context, spec TopicSpec) (Topic, error) {
	topic, err := c.Describe(ctx, spec.Name)
	if !errors.Is(err, ErrNoTopic) {
		return topic, err
	}
	if err := retry(ctx, patience, Transient, func() error { return c.create(ctx, spec, false) }); err != nil {
		return topic, while(err, "creating the missing topic %s", spec.Name)
	}
	// The controller answers before the brokers have heard of the topic.
	err = retry(ctx, patience, func(err error) bool { return errors.Is(err, ErrNoTopic) }, func() error {
		topic, err = c.Describe(ctx, spec.Name)
		return err
	})
	return topic, err
}

func (c *Client) create(ctx context.Context, spec TopicSpec, validateOnly bool) error {
	topic := createtopics.RequestTopic{Name: spec.Name, NumPartitions: int32(spec.Partitions), ReplicationFactor: -1}
	for name, value := range spec.Config {
		topic.Configs = append(topic.Configs, createtopics.RequestConfig{Name: name, Value: value})
	}
	response, err := sendToController[*createtopics.Response](ctx, c, &createtopics.Request{
		Topics: []createtopics.RequestTopic{topic}, TimeoutMs: int32(brokerTimeout.Milliseconds()), ValidateOnly: validateOnly,
	})
	if err != nil {
		return err
	}
	for _, created := range response.Topics {
		if kafka.Error(created.ErrorCode) != kafka.TopicAlreadyExists {
			err = verdict(created.ErrorCode, created.ErrorMessage, ACL{"Create", ResourceTopic, spec.Name})
		}
	}
	return err
}

// AddPartitions grows a topic to at least total partitions.
func (c *Client) AddPartitions(ctx context.Context, name string, total int) error {
	request := &createpartitions.Request{
		Topics: []createpartitions.RequestTopic{{Name: name, Count: int32(total)}}, TimeoutMs: int32(brokerTimeout.Milliseconds()),
	}
	err := retry(ctx, patience, Transient, func() error {
		if topic, err := c.lookUp(ctx, name); err != nil || topic.Partitions >= total {
			return err
		}
		response, err := sendToController[*createpartitions.Response](ctx, c, request)
		if err != nil {
			return err
		}
		for _, result := range response.Results {
			// That code says that the topic has grown already.
			if result.ErrorCode != 0 && kafka.Error(result.ErrorCode) != kafka.InvalidPartitionNumber {
				return verdict(result.ErrorCode, result.ErrorMessage, ACL{"Alter", ResourceTopic, name})
			}
		}
		return kafka.LeaderNotAvailable // Ask again until the new partitions show.
	})
	return while(err, "growing topic %s to %d partitions", name, total)
}

func sendToController[Response protocol.Message](ctx context.Context, c *Client, request protocol.Message) (response Response, err error) {
	cluster, err := c.metadata(ctx)
	if err != nil {
		return response, err
	}
	return send[Response](ctx, c, cluster.ControllerID, request)
}

// TopicConfig returns a topic's settings, defaults included.
func (c *Client) TopicConfig(ctx context.Context, name string) (map[string]string, error) {
	settings := map[string]string{}
	request := &describeconfigs.Request{Resources: []describeconfigs.RequestResource{{ResourceType: int8(kafka.ResourceTypeTopic), ResourceName: name}}}
	err := retry(ctx, patience, Transient, func() error {
		response, err := send[*describeconfigs.Response](ctx, c, anyBroker, request)
		if err != nil {
			return err
		}
		for _, resource := range response.Resources {
			for _, entry := range resource.ConfigEntries {
				settings[entry.ConfigName] = entry.ConfigValue
			}
			err = verdict(resource.ErrorCode, resource.ErrorMessage, ACL{"DescribeConfigs", ResourceTopic, name})
		}
		return err
	})
	return settings, while(err, "reading the settings of topic %s", name)
}
