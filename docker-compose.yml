# Apache Kafka, the service, a replay, and alerts in Prometheus Alertmanager. Nothing outlives "down".
#
#   docker compose up --build                                          a simulated lab
#   DATA=~/intel REPLAY=/data/data.txt.gz docker compose up --build    a file in the folder DATA
#
# The page is at http://localhost:8080, Alertmanager at http://localhost:9093, Kafka at localhost:9092.

x-escalier: &escalier
  build: .
  read_only: true
  cap_drop: [ALL]
  environment:
    ESCALIER_BROKERS: kafka:19092
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.3.2
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 10s
      timeout: 20s
      retries: 12

  escalier:
    <<: *escalier
    command: [run, --http, "0.0.0.0:8080"]
    ports: ["127.0.0.1:8080:8080"]
    restart: on-failure

  replay:
    <<: *escalier
    command: [replay, "${REPLAY:---simulated}", --partitions, "4", --speed, "${SPEED:-3600x}"]
    read_only: false # A large file is sorted in /tmp.
    volumes: ["${DATA:-./deploy}:/data:ro"]

  alert:
    <<: *escalier
    # A replay is history, which by default fires no alert.
    command: [alert, --alertmanager, "http://alertmanager:9093", --max-age, "0"]
    restart: on-failure

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes: ["./deploy/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro"]
