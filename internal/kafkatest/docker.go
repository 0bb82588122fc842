//go:build integration

package kafkatest

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/testcontainers/testcontainers-go"
)

// useDocker is false for a cluster, whose brokers must find each other on one loopback interface.
func useDocker(brokers int) bool {
	if choice := os.Getenv("ESCALIER_TEST_KAFKA"); choice != "" || brokers > 1 {
		return choice == "docker" && brokers == 1
	}
	return os.Getenv("DOCKER_HOST") != "" || exists("/var/run/docker.sock") ||
		exists(os.ExpandEnv("$HOME/.docker/run/docker.sock")) || exists(os.ExpandEnv("$XDG_RUNTIME_DIR/docker.sock"))
}

// A container runs a broker from Apache's image. Its ports have the same numbers inside and out.
type container struct{ testcontainers.Container }

func newContainer(ctx context.Context, properties string, addresses map[string]string) (process, error) {
	const file, bin = "/tmp/server.properties", "/opt/kafka/bin/"
	request := testcontainers.ContainerRequest{
		Image: "apache/kafka:" + Version,
		Env:   map[string]string{"KAFKA_HEAP_OPTS": "-Xmx512m"},
		Files: []testcontainers.ContainerFile{{Reader: strings.NewReader(properties + "log.dirs=/tmp/data\n"), ContainerFilePath: file, FileMode: 0o644}},
		Cmd: []string{"sh", "-c", bin + "kafka-storage.sh format --ignore-formatted --cluster-id " + clusterID + " --config " + file +
			" && exec " + bin + "kafka-server-start.sh " + file},
	}
	for _, address := range addresses {
		_, port, _ := strings.Cut(address, ":")
		request.ExposedPorts = append(request.ExposedPorts, address+":"+port+"/tcp")
	}
	created, err := testcontainers.GenericContainer(ctx, testcontainers.GenericContainerRequest{ContainerRequest: request})
	if err != nil {
		return nil, err
	}
	return container{created}, nil
}

func (c container) start(ctx context.Context) error { return c.Start(ctx) }
func (c container) kill() error                     { return c.Stop(context.Background(), new(time.Duration)) }
func (c container) remove() error {
	return testcontainers.TerminateContainer(c.Container, testcontainers.StopTimeout(0))
}

func (c container) log() string {
	output, err := c.Logs(context.Background())
	if err != nil {
		return err.Error()
	}
	defer output.Close()
	log, _ := io.ReadAll(output)
	return string(log)
}
