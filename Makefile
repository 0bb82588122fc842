# The real-Kafka targets use Docker through testcontainers if there is an engine, else Java 17 and Maven.
KAFKA := go run -tags integration ./internal/kafkatest/kafka
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.13.2

.PHONY: build test lint lint-scripts docs kafka integration chaos bench thesis algorithms

build: ## Build bin/escalier
	CGO_ENABLED=0 go build -o bin/escalier ./cmd/escalier

test: ## Run the tests that need only Go
	go test ./...

lint: ## Run golangci-lint and go vet on all code
	$(GOLANGCI_LINT) run ./...
	go vet -tags integration ./...

lint-scripts: ## Lint and type-check what is not Go
	shellcheck .ci/run
	$(MAKE) -f bench/peers.mk lint
	npx --yes -p typescript@7.1.2 tsc -p internal/web/page
	cd internal/web/page && npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings .

docs: ## Regenerate the settings reference
	go test ./config -run TestSettingsPageIsCurrent -update

kafka: ## Fetch Apache Kafka and start a broker on loopback
	$(KAFKA) start

integration: ## Run the tests on Apache Kafka and the other real programs
	$(KAFKA) with go test -tags integration -run Integration ./...

chaos: ## Put over 200 faults to the service on three Apache Kafka brokers
	go test -tags integration ./consumer -run IntegrationChaos -v -timeout 60m -chaos.faults 210

bench: ## Measure escalier beside its peers; BENCH names tables, and -write updates the docs
	go run -tags integration ./bench $(BENCH)

thesis: ## Reproduce the thesis's experiments (needs ESCALIER_DATA)
	go run ./internal/eval/reproduce thesis

algorithms: ## Compare the algorithms and redraw their pictures (needs ESCALIER_DATA)
	go run ./internal/eval/reproduce algorithms
