# The real-Kafka targets use Docker through testcontainers if there is an engine, else Java 17 and Maven.
KAFKA := go run -tags integration ./internal/kafkatest/kafka
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.13.2

.PHONY: build test lint docs kafka integration

build: ## Build bin/escalier
	CGO_ENABLED=0 go build -o bin/escalier ./cmd/escalier

test: ## Run the tests that need only Go
	go test ./...

lint: ## Run golangci-lint and go vet on all code
	$(GOLANGCI_LINT) run ./...
	go vet -tags integration ./...

docs: ## Regenerate the settings reference
	go test ./config -run TestSettingsPageIsCurrent -update

kafka: ## Fetch Apache Kafka and start a broker on loopback
	$(KAFKA) start

integration: ## Run the tests on Apache Kafka and the other real programs
	$(KAFKA) with go test -tags integration -run Integration ./...
