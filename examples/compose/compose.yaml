# MySQL, Kafka and one connector, to try binwake out:
#   MYSQL_PASSWORD=choose-one docker compose up --build
name: binwake

services:
  binwake:
    build:
      context: ../..
      dockerfile: packaging/Dockerfile
    command: [run, /config/shop.properties, --strict]
    environment:
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?choose a password}
    volumes:
      - ./shop.properties:/config/shop.properties:ro
      - state:/var/lib/binwake
    # A transaction past 8 MiB spills here. This is memory; for larger ones, mount a disk.
    tmpfs:
      - /var/tmp:size=1g,mode=1777
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: on-failure
    # binwake takes up to 20 s to store its checkpoint.
    stop_grace_period: 30s
    depends_on:
      mysql: {condition: service_healthy}
      kafka: {condition: service_started}

  mysql:
    image: mysql:8.4
    command: [--gtid-mode=ON, --enforce-gtid-consistency=ON]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: shop
      MYSQL_USER: cdc
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?choose a password}
    volumes:
      - ./shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 2s
      retries: 60

  kafka:
    image: apache/kafka:4.0.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1

volumes:
  state:
