//go:build integration

package kafkatest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	clientListener     = "CLIENT"
	brokerListener     = "BROKER"
	controllerListener = "CONTROLLER"
)

// smallBroker makes a broker start quickly and stay small. It creates no topic unasked.
var smallBroker = map[string]string{
	"process.roles":                        "broker,controller",
	"controller.listener.names":            controllerListener,
	"inter.broker.listener.name":           brokerListener,
	"auto.create.topics.enable":            "false",
	"group.initial.rebalance.delay.ms":     "0",
	"offsets.topic.num.partitions":         "3",
	"transaction.state.log.num.partitions": "3",
	"log.cleaner.dedupe.buffer.size":       "8388608",
	"log.index.size.max.bytes":             "1048576",
	"num.network.threads":                  "2",
	"num.io.threads":                       "4",
	"background.threads":                   "2",
	"broker.heartbeat.interval.ms":         "500",
}

// properties returns a broker's server.properties, but for its log.dirs.
func (c *Cluster) properties(broker int, inContainer bool) string {
	n := c.nodes[broker]
	var listeners, advertised, protocols, voters []string
	for name, protocol := range c.protocols() {
		address := n.addresses[name]
		if inContainer {
			listeners = append(listeners, name+"://"+strings.Replace(address, "127.0.0.1", "0.0.0.0", 1))
		} else {
			listeners = append(listeners, name+"://"+address)
		}
		advertised = append(advertised, name+"://"+address)
		protocols = append(protocols, name+":"+protocol)
	}
	for id, voter := range c.nodes {
		voters = append(voters, fmt.Sprintf("%d@%s", id, voter.addresses[controllerListener]))
	}
	replicas, inSync := strconv.Itoa(min(len(c.nodes), 3)), strconv.Itoa(min(len(c.nodes)/2+1, 2))
	all := map[string]string{
		"node.id":                                  strconv.Itoa(broker),
		"listeners":                                strings.Join(listeners, ","),
		"advertised.listeners":                     strings.Join(advertised, ","),
		"listener.security.protocol.map":           strings.Join(protocols, ","),
		"controller.quorum.voters":                 strings.Join(voters, ","),
		"default.replication.factor":               replicas,
		"offsets.topic.replication.factor":         replicas,
		"transaction.state.log.replication.factor": replicas,
		"min.insync.replicas":                      inSync,
		"transaction.state.log.min.isr":            inSync,
	}
	maps.Copy(all, smallBroker)
	maps.Copy(all, c.options.Properties)
	var file strings.Builder
	for _, key := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&file, "%s=%s\n", key, strings.ReplaceAll(all[key], "\n", `\n`))
	}
	return file.String()
}
