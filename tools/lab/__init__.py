"""Real MySQL, Kafka and Debezium on loopback, for the demo, the tests and the benchmark."""
