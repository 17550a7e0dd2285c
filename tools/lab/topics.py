"""Ways to read and change a cluster's topics.

The controller confirms a change before the brokers have applied it. So each method that makes one
returns only once a broker shows it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    AlterConfigOpType,
    ClusterMetadata,
    ConfigEntry,
    ConfigResource,
    OffsetSpec,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from confluent_kafka.cimpl import NewPartitions, NewTopic

from lab.process import wait_for

T = TypeVar("T")

# What a broker answers while it has yet to apply a change, or has just been stalled or restarted.
NOT_YET = {
    KafkaError._TRANSPORT,
    KafkaError._TIMED_OUT,
    KafkaError._UNKNOWN_PARTITION,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.RESOURCE_NOT_FOUND,
}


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
        self._scram_iterations = 4096

    def topics(self) -> dict[str, int]:
        """Each topic's number of partitions."""
        listed = self.metadata().topics
        return {name: len(topic.partitions) for name, topic in listed.items()}

    def metadata(self) -> ClusterMetadata:
        return _await_answer(
            f"the topics at {self.address}", lambda: self.admin.list_topics(timeout=10)
        )

    def topic_settings(self, topic: str) -> dict[str, str]:
        def describe() -> Any:
            resource = ConfigResource(ResourceType.TOPIC, topic)
            return self.admin.describe_configs([resource])[resource].result()

        entries = _await_answer(f"the settings of {topic}", describe)
        return {name: entry.value for name, entry in entries.items()}

    def change_settings(self, topic: str, settings: dict[str, str]) -> None:
        entries = [
            ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
            for name, value in settings.items()
        ]
        resource = ConfigResource(ResourceType.TOPIC, topic, incremental_configs=entries)
        self.admin.incremental_alter_configs([resource])[resource].result()
        wait_for(
            f"the settings of {topic}",
            lambda: settings.items() <= self.topic_settings(topic).items(),
        )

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
        return self._await_ends(topic, 1)[0]

    def _await_ends(self, topic: str, partitions: int) -> list[int]:
        """Only a partition's leader knows its end."""
        latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]

        def ask() -> list[int]:
            wanted = {TopicPartition(topic, number): latest for number in range(partitions)}
            answers = self.admin.list_offsets(wanted, request_timeout=10)
            return [answers[each].result().offset for each in wanted]

        return _await_answer(f"the leaders of {topic}", ask)

    def write(self, topic: str, key: str, value: str) -> None:
        self.write_records(topic, [Record(0, key.encode(), value.encode(), [])])

    def write_records(
        self, topic: str, records: Sequence[Record], with_headers: bool = False
    ) -> None:
        producer = Producer({"bootstrap.servers": self.address, "log_level": 0})
        for record in records:
            headers: Any = record.headers if with_headers else []
            producer.produce(
                topic, record.value, record.key, partition=record.partition, headers=headers
            )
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
        self._await_ends(topic, self.topics().get(topic, partitions))

    def add_partitions(self, topic: str, total: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, total)])[topic].result()
        wait_for(f"the partitions of {topic}", lambda: self.topics().get(topic) == total)
        self._await_ends(topic, total)

    def delete(self, *topics: str) -> None:
        """A running producer may make a topic again at once, so the old one is told by its id."""
        old = _await_answer("the topics' ids", lambda: self._ids_of(topics))
        for deletion in self.admin.delete_topics(list(topics), operation_timeout=30).values():
            deletion.result()

        def are_gone() -> bool:
            listed = self.topics().keys() & topics
            return not listed or old.isdisjoint(self._ids_of(list(listed)))

        _await_answer("the topics' deletion", are_gone)

    def _ids_of(self, topics: Sequence[str]) -> set[str]:
        answers = self.admin.describe_topics(TopicCollection(list(topics)), request_timeout=10)
        return {str(answer.result().topic_id) for answer in answers.values()}

    def trim(self, topic: str, first_kept: int) -> int:
        """Deletes records of partition 0, as retention does. Returns its new first offset."""
        (answer,) = self.admin.delete_records([TopicPartition(topic, 0, first_kept)]).values()
        return int(answer.result().low_watermark)

    def deny(self, user: str, operation: str, topic: str | None, is_prefix: bool = False) -> None:
        """Leaves the user every other right on the topic, or with None on the cluster."""
        resource = (
            ResourceType.BROKER if topic is None else ResourceType.TOPIC,
            topic or "kafka-cluster",
            ResourcePatternType.PREFIXED if is_prefix else ResourcePatternType.LITERAL,
            f"User:{user}",
            "*",
        )
        rules = [
            AclBinding(*resource, AclOperation.ALL, AclPermissionType.ALLOW),
            AclBinding(*resource, AclOperation[operation], AclPermissionType.DENY),
        ]
        for creation in self.admin.create_acls(rules).values():
            creation.result()
        alike = AclBindingFilter(*resource, AclOperation.ANY, AclPermissionType.ANY)
        wait_for("the ACLs", lambda: set(rules) <= set(self.admin.describe_acls(alike).result()))

    def set_scram_password(self, user: str, password: str) -> None:
        """For SCRAM-SHA-512. A broker shows only the iterations, so each password gets others."""
        self._scram_iterations += 1
        credential = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, self._scram_iterations)
        change = UserScramCredentialUpsertion(user, credential, password.encode())
        self.admin.alter_user_scram_credentials([change])[user].result()

        def is_shown() -> bool:
            answers: Any = self.admin.describe_user_scram_credentials([user])
            shown = answers[user].result().scram_credential_infos
            return any(each.iterations == credential.iterations for each in shown)

        _await_answer(f"the password of {user}", is_shown)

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


def _await_answer(what: str, ask: Callable[[], T]) -> T:
    def answer() -> T | None:
        try:
            return ask()
        except KafkaException as failure:
            if failure.args[0].code() in NOT_YET:
                return None
            raise

    return wait_for(what, answer)


def _header(name: str, value: str | bytes | None) -> tuple[str, bytes | None]:
    return name, value.encode() if isinstance(value, str) else value
