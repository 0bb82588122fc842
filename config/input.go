package config

import (
	"net/url"
	"strings"
	"time"
	_ "time/tzdata" // A container image may have no zone files.
)

// Input says how to find readings in records.
type Input struct {
	InputFormat string   `key:"input-format" default:"auto" oneof:"auto avro confluent json senml influx" help:"Format of the records."`
	Features    []string `key:"features" help:"Fields to cluster on (default: the numeric ones other than id and time)."`
	ID          string   `key:"id" help:"Field that names the sensor, kafka.key, kafka.header.NAME or none (default: a field with a usual name, else the key)."`
	Time        string   `key:"time" help:"Field that holds the reading's time, DATE,TIME for two, kafka.timestamp or none (default: a field with a usual name, else the record's timestamp)."`
	Readings    string   `key:"readings" help:"Path of the object, or list of objects, that holds the measurements."`
	Filter      []string `key:"filter" help:"Read only records where FIELD=VALUE. Values for one field are alternatives."`
	Measurement string   `key:"measurement" help:"Field that names the quantity, when each record holds only one."`
	ValueField  string   `key:"value" default:"value" help:"Field that holds the quantity that measurement names."`
	Missing     []string `key:"missing" help:"Numbers or words that stand for a missing value, such as -200."`
	TimeUnit    string   `key:"time-unit" default:"auto" oneof:"auto s ms us ns spreadsheet digits" help:"What a numeric time counts; auto goes by its size."`
	TimeZone    string   `key:"time-zone" help:"Zone of times that name none, such as Europe/Rome (default UTC)."`
	DateOrder   string   `key:"date-order" default:"auto" oneof:"auto dmy mdy ymd" help:"Order of dates such as 01/02/2024."`

	Schema           string `key:"schema" help:"File with the writer's schema, for bare or single-object Avro."`
	Registry         string `key:"schema-registry" help:"URL of a Schema Registry, for Confluent framing."`
	RegistryUser     string `key:"schema-registry-user" help:"User name or API key at the registry."`
	RegistryPassword Secret `key:"schema-registry-password" help:"Password or API secret at the registry."`
	RegistryCA       string `key:"schema-registry-ca" help:"PEM file of the authorities that sign the registry's certificate (default: the system's)."`
	RegistryCert     string `key:"schema-registry-cert" help:"PEM file of the client certificate for the registry."`
	RegistryKey      string `key:"schema-registry-key" help:"PEM file of that certificate's private key."`
}

func (in *Input) settle() error {
	for _, filter := range in.Filter {
		if field, _, ok := strings.Cut(filter, "="); !ok || field == "" {
			return Invalid("filter", "%q is not FIELD=VALUE", filter)
		}
	}
	if _, err := time.LoadLocation(in.TimeZone); err != nil {
		return Invalid("time-zone", "%q is not a zone such as UTC, Europe/Rome or Etc/GMT+4", in.TimeZone)
	}
	return in.settleRegistry()
}

func (in *Input) settleRegistry() error {
	// The address is never echoed, since it may hold a password.
	address, err := url.Parse(in.Registry)
	switch {
	case in.Registry == "" && in.InputFormat == "confluent" && in.Schema == "":
		return Invalid("input-format", "confluent needs schema-registry or schema")
	case in.Registry == "":
		return nil
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return Invalid("schema-registry", "is not a URL such as https://registry:8081")
	case address.User != nil:
		return Invalid("schema-registry", "must not hold credentials: set schema-registry-user and schema-registry-password")
	case address.Scheme == "http" && in.RegistryCA+in.RegistryCert != "":
		return Invalid("schema-registry", "must begin with https:// when certificates are set for it")
	case (in.RegistryCert == "") != (in.RegistryKey == ""):
		return Invalid("schema-registry-cert", "and schema-registry-key must be set together")
	}
	return nil
}

// File says how to read a file.
type File struct {
	Order     string `key:"order" default:"time" oneof:"time file" help:"Order in which a file with times is read."`
	Label     string `key:"label" help:"Column of known classes. It is never a feature, and eval scores against it."`
	Delimiter string `key:"delimiter" help:"Character between a table's fields, tab or space (default: told from the first lines)."`
	Decimal   string `key:"decimal" default:"auto" oneof:"auto point comma" help:"Decimal mark of a table's numbers."`
	Encoding  string `key:"encoding" default:"utf-8" help:"Encoding of a file without a byte-order mark, such as windows-1252."`
}
