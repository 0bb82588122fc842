//go:build integration

package kafkatest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

//go:embed pom.xml
var pom []byte

// Jars returns the folder of a Kafka broker's jars.
var Jars = sync.OnceValues(func() (string, error) { return MavenJars(pom) })

// MavenJars returns a folder in the user's cache with the jars that a pom.xml depends on. Maven
// fills it the first time. The property kafka.version stands for Version.
func MavenJars(pom []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "escalier", fmt.Sprintf("jars-%s-%08x", Version, crc32.ChecksumIEEE(pom)))
	if exists(folder) {
		return folder, nil
	}
	return folder, fetchJars(pom, folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// fetchJars makes the folder appear whole or not at all, since test binaries may race to it.
func fetchJars(pom []byte, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(folder), "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	maven := exec.Command("mvn", "--batch-mode", "--quiet", "-Dkafka.version="+Version, "-DoutputDirectory=jars",
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
	maven.Dir = work
	if output, err := maven.CombinedOutput(); err != nil {
		return fmt.Errorf("fetching jars with Maven: %w\n%s", err, output)
	}
	if err := os.Rename(filepath.Join(work, "jars"), folder); err != nil && !exists(folder) {
		return err
	}
	return nil
}

// A jvm runs a broker from the jars, with its files in a temporary folder.
type jvm struct {
	jars, folder string
	running      *exec.Cmd
}

func newJVM(ctx context.Context, properties string) (process, error) {
	jars, err := Jars()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "escalier-kafka-")
	if err != nil {
		return nil, err
	}
	j := &jvm{jars: jars, folder: folder}
	if err := os.WriteFile(filepath.Join(folder, "server.properties"), []byte(properties+"log.dirs=data\n"), 0o600); err != nil {
		return j, err
	}
	format := j.java(ctx, "kafka.tools.StorageTool", "format", "--cluster-id", clusterID, "--config", "server.properties")
	if output, err := format.CombinedOutput(); err != nil {
		return j, fmt.Errorf("formatting Kafka's storage: %w\n%s", err, output)
	}
	return j, nil
}

// java favours a quick start over peak speed.
func (j *jvm) java(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "java", append([]string{
		"-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + j.folder,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", filepath.Join(j.jars, "*"),
	}, arguments...)...)
	command.Dir = j.folder
	command.SysProcAttr = dieWithParent
	return command
}

func (j *jvm) start(ctx context.Context) error {
	if j.running != nil {
		return errors.New("the broker is running already")
	}
	log, err := os.Create(filepath.Join(j.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command := j.java(context.WithoutCancel(ctx), "kafka.Kafka", "server.properties")
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	j.running = command
	return nil
}

func (j *jvm) kill() error {
	if j.running == nil {
		return nil
	}
	err := j.running.Process.Kill()
	_ = j.running.Wait() // It reports the kill.
	j.running = nil
	return err
}

func (j *jvm) log() string {
	log, _ := os.ReadFile(filepath.Join(j.folder, "log"))
	return string(log)
}

func (j *jvm) remove() error { return errors.Join(j.kill(), os.RemoveAll(j.folder)) }
