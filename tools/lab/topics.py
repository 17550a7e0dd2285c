"""Ways to read and change a cluster's topics."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, ClusterMetadata  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

from lab.process import wait_for


@dataclass(frozen=True)
class Record:
    partition: int
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]]
    epoch_millis: int = field(default=0, compare=False, repr=False)


class Topics:
    def __init__(self, address: str) -> None:
        self.address = address
        self.admin = AdminClient({"bootstrap.servers": address, "log_level": 0})

    def topics(self) -> dict[str, int]:
        """Each topic's number of partitions."""
        listed = wait_for(f"the topics at {self.address}", self._metadata).topics
        return {name: len(topic.partitions) for name, topic in listed.items()}

    def _metadata(self) -> ClusterMetadata | None:
        try:
            return self.admin.list_topics(timeout=10)
        except KafkaException as failure:
            # A broker that was just stalled or restarted may not answer the first request.
            if failure.args[0].code() in (KafkaError._TRANSPORT, KafkaError._TIMED_OUT):
                return None
            raise

    def consumer(self) -> Consumer:
        return Consumer(
            {
                "bootstrap.servers": self.address,
                "group.id": "lab",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "auto.offset.reset": "earliest",
                "fetch.wait.max.ms": 10,
                "fetch.queue.backoff.ms": 5,
                "log_level": 0,
            }
        )

    def count(self, topic: str) -> int:
        """The records in partition 0."""
        if topic not in self.topics():
            return 0
        with closing(self.consumer()) as consumer:
            return int(consumer.get_watermark_offsets(TopicPartition(topic, 0), timeout=30)[1])

    def write(self, topic: str, key: str, value: str) -> None:
        self.write_records(topic, [Record(0, key.encode(), value.encode(), [])])

    def write_records(self, topic: str, records: Sequence[Record]) -> None:
        producer = Producer({"bootstrap.servers": self.address, "log_level": 0})
        for record in records:
            producer.produce(topic, record.value, record.key, partition=record.partition)
        if producer.flush(30) > 0:
            raise TimeoutError(f"cannot write to {topic}")

    def create(
        self,
        topic: str,
        partitions: int = 1,
        replicas: int = 1,
        settings: dict[str, str] | None = None,
    ) -> None:
        wanted = NewTopic(topic, partitions, replicas, config=settings or {})

        def is_there() -> bool:
            # A deletion may still be under way, or a producer may have been quicker.
            self.admin.create_topics([wanted])[topic].exception()
            return topic in self.topics()

        wait_for(f"the topic {topic}", is_there)

    def delete(self, *topics: str) -> None:
        for deletion in self.admin.delete_topics(list(topics), operation_timeout=30).values():
            deletion.result()

    def read(self, topic: str) -> list[Record]:
        """All of a topic, by partition and then by offset."""
        return self.read_many([topic])[topic]

    def read_many(self, topics: Sequence[str]) -> dict[str, list[Record]]:
        counts = self.topics()
        unread = {(topic, number) for topic in topics for number in range(counts.get(topic, 0))}
        records: dict[str, list[Record]] = {topic: [] for topic in topics}
        consumer = self.consumer()
        consumer.assign([TopicPartition(topic, number, 0) for topic, number in unread])
        while unread:
            message = consumer.poll(30)
            if message is None:
                raise TimeoutError(f"no end of {unread} in sight")
            topic, partition = message.topic() or "", message.partition() or 0
            error = message.error()
            if error is None:
                headers = [_header(*header) for header in dict(message.headers() or []).items()]
                parts = (message.key(), message.value(), headers, message.timestamp()[1])
                records[topic].append(Record(partition, *parts))
            elif error.code() == KafkaError._PARTITION_EOF:
                unread.discard((topic, partition))
            else:
                raise KafkaException(error)
        consumer.close()
        for each in records.values():
            each.sort(key=lambda record: record.partition)
        return records


def _header(name: str, value: str | bytes | None) -> tuple[str, bytes | None]:
    return name, value.encode() if isinstance(value, str) else value
