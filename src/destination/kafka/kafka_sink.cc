#include "destination/kafka/kafka_sink.h"

#include <librdkafka/rdkafka.h>

#include "base/error.h"
#include "base/process.h"
#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "net/kafka/client.h"

namespace binwake::kafka {
namespace {

constexpr size_t kLibraryRequestBytes = 1'000'000;

Instant now() {
  return std::chrono::steady_clock::now();
}

// Whether the error only means that another record failed first.
bool is_secondary_error(int code) {
  return code == RD_KAFKA_RESP_ERR__PURGE_QUEUE || code == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT ||
         code == RD_KAFKA_RESP_ERR__FATAL || code == RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER;
}

bool is_too_large(int code) {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
         code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

// Returns linger.ms, and leaves librdkafka only a long one as a backstop, because its thread spins
// while a record past that linger waits behind a request.
Millis take_linger(ClientSettings& settings) {
  const auto millis_of = [&](const std::string& name) {
    return Millis(parse_number<int64_t>(find_or(settings, name)).value_or(0));
  };
  const Millis wanted = millis_of("linger.ms");
  Millis backstop = std::max(wanted, Millis(250));
  if (const Millis timeout = millis_of("message.timeout.ms"); timeout > Millis(0)) {
    backstop = std::min(backstop, timeout / 2);
  }
  settings["linger.ms"] = std::to_string(backstop.count());
  return wanted;
}

size_t request_bytes_max(const ClientSettings& settings) {
  return std::min(
      parse_number<size_t>(find_or(settings, "batch.size")).value_or(kLibraryRequestBytes),
      record_bytes_max(settings));
}

}  // namespace

KafkaSink::KafkaSink(SinkOptions options, Log& log, const std::stop_token& stop)
    : options_(std::move(options)),
      linger_(take_linger(options_.client)),
      log_(log),
      request_bytes_max_(request_bytes_max(options_.client)),
      stop_(stop) {
  if (options_.transactions) {
    offset_topic_.name = options_.transactions->offset_topic;
  }
  connect();
}

void KafkaSink::connect() {
  open_producer();
  producer_->first().connect(stop_);
  if (options_.transactions) {
    transactions_.emplace(producer_->first(), options_.transactions->timeout);
  }
}

void KafkaSink::commit(std::string_view key, std::optional<std::string_view> offset) {
  RecordBatch batch;
  batch.bytes.append(key);
  batch.bytes.append(offset.value_or(""));
  batch.records.push_back(
      {&offset_topic_, {0, key.size()}, offset ? batch.since(key.size()) : Slice()});
  send(batch);
  in_flight_.back().is_offset = true;
  drain();
  transactions_->commit();
  committed_ = acknowledged_;
}

void KafkaSink::throw_if_retriable(int code) {
  const bool is_permanent = is_too_large(code) ||
                            code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
                            code == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED ||
                            code == RD_KAFKA_RESP_ERR_INVALID_RECORD;
  if (transactions_ && !is_permanent) {
    transactions_->throw_if_refused();
    throw Uncommitted("a Kafka transaction failed: {}",
                      rd_kafka_err2str(static_cast<rd_kafka_resp_err_t>(code)));
  }
}

void KafkaSink::open_producer() {
  producer_.reset();
  if (options_.acked_offsets != nullptr) {
    tracker_.emplace(*options_.acked_offsets, options_.unwatched_topics);
  }
  producer_ = std::make_unique<RecordProducer>(
      options_, log_, stop_, [this](const rd_kafka_message_t& message) { on_report(message); },
      [this](const std::string& topic) {
        const auto found = known_topics_.find(topic);
        return found == known_topics_.end() ? TopicKeys::kShared : found->second.keys;
      });
}

KafkaSink::KnownTopic& KafkaSink::known_topic(const Topic& topic, TopicKeys keys) {
  if (last_topic_.first != &topic) {
    const auto [found, is_new] = known_topics_.try_emplace(topic.name, KnownTopic{keys});
    last_topic_ = {&topic, &found->second};
    if (is_new) {
      read_limits(topic.name, found->second.limits, false);
    }
  }
  return *last_topic_.second;
}

// What Kafka does not tell stays as it was: a broker may not know a new topic yet.
void KafkaSink::read_limits(const std::string& name, destination::TopicLimits& limits,
                            bool is_fresh) {
  if (!producer_) {
    reopen_producer();
  }
  const std::map<std::string, std::string> settings = producer_->settings_of(name, is_fresh);
  if (const auto bytes = parse_number<size_t>(find_or(settings, "max.message.bytes"))) {
    limits.message_bytes = *bytes;
    limits.is_known = true;
  }
  limits.segment_bytes =
      parse_number<size_t>(find_or(settings, "segment.bytes")).value_or(limits.segment_bytes);
  if (const std::string policy(find_or(settings, "cleanup.policy")); !policy.empty()) {
    limits.is_compacted = policy.find("compact") != std::string::npos;
  }
  limits.alter_command =
      fmt::format("kafka-configs.sh --bootstrap-server {} --alter --topic {} --add-config ",
                  producer_->first().servers(), name);
}

const destination::TopicLimits& KafkaSink::limits_of(const Topic& topic, TopicKeys keys) {
  KnownTopic& known = known_topic(topic, keys);
  if (options_.creation.compacts_keyed_tables && !known.is_policy_reported &&
      known.limits.is_compacted != (keys == TopicKeys::kUnique)) [[unlikely]] {
    report_other_policy(topic.name, keys, known);
  }
  return known.limits;
}

// The topic is older than the table's present key, or somebody else has created it.
void KafkaSink::report_other_policy(const std::string& name, TopicKeys keys, KnownTopic& known) {
  known.is_policy_reported = true;
  if (keys == TopicKeys::kUnique && known.limits.is_known) {
    log_.info(
        "the topic {} is not compacted, so Kafka's retention removes its old rows. To keep the "
        "latest of each key, run `{}cleanup.policy=compact`, and then {} for its table",
        name, known.limits.alter_command, setting::kSnapshotTable);
  } else if (keys == TopicKeys::kShared) {
    log_.warn(
        "the topic {} is compacted, so of the rows that have the same {} it keeps only one. If "
        "those columns are not unique, run `{}cleanup.policy=delete,retention.ms=-1`",
        name, setting::kKeyColumns, known.limits.alter_command);
  }
}

const destination::TopicLimits& KafkaSink::refresh(const Topic& topic) {
  destination::TopicLimits& limits = known_topic(topic).limits;
  if (!producer_) {
    reopen_producer();
  }
  producer_->prepare_topics({.records = {{&topic}}});
  read_limits(topic.name, limits, true);
  return limits;
}

void KafkaSink::drop_refused() {
  open_producer();
  failure_.reset();
  in_flight_.front().unacknowledged = 0;
  release_acknowledged();
}

// A topic's size limit applies to a whole request, and librdkafka has only one for all topics.
void KafkaSink::make_room_in_request(const RecordBatch& batch, const Record& record) {
  KnownTopic& known = known_topic(*record.topic);
  if (!known.limits.is_known || known.limits.bytes_max() >= request_bytes_max_) [[likely]] {
    return;
  }
  const size_t bytes = destination::record_bytes(batch, record);
  if (!known.limits.surely_fits(known.queued_bytes + bytes)) {
    producer_->drain_healthy();
    for (auto& [name, each] : known_topics_) {
      each.queued_bytes = 0;
    }
  }
  known.queued_bytes += bytes;
}

void KafkaSink::close_when_idle(std::function<void()> restart) {
  restart_ = std::move(restart);
  last_progress_ = now();
}

void KafkaSink::close_if_idle() {
  constexpr Millis kIdleTime{15'000};
  if (restart_ && !transactions_->is_open() && now() - last_progress_ > kIdleTime) {
    transactions_.reset();
    producer_.reset();
    release_memory();
    log_.debug("its producer is closed while it is idle");
  }
}

// After any failure here, only a new run can tell from the stored state how to continue.
void KafkaSink::reopen_producer() {
  try {
    connect();
    restart_();
  } catch (const std::exception& error) {
    transactions_.reset();
    producer_.reset();
    throw Uncommitted("cannot resume after an idle time: {}",
                      stop_.stop_requested() ? "it is stopping" : error.what());
  }
}

void KafkaSink::on_report(const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) [[likely]] {
    --static_cast<InFlightBatch*>(message._private)->unacknowledged;
    if (tracker_) {
      tracker_->on_delivery(message);
    }
  } else if (!failure_ ||
             (is_secondary_error(failure_->code) && !is_secondary_error(message.err))) {
    failure_ = {message.err, rd_kafka_topic_name(message.rkt), message.len + message.key_len};
  }
}

void KafkaSink::send(RecordBatch& batch) {
  if (!producer_) [[unlikely]] {
    reopen_producer();
  }
  if (transactions_) {
    transactions_->begin_if_none();
  }
  while (!has_room_for(batch)) {
    if (is_stalling()) {
      flush_producer();
    } else {
      producer_->poll(Millis(2));
    }
    poll();
  }
  if (in_flight_.empty()) {
    last_progress_ = now();
  }
  InFlightBatch& pending = in_flight_.emplace_back();
  pending.batch = batch_pool_.take();
  std::swap(pending.batch, batch);
  queued_records_ += pending.batch.records.size();
  queued_bytes_ += pending.batch.bytes.size();
  pending.sent = now();
  produce(pending);
  waiting_records_ += pending.batch.records.size();
  waiting_bytes_ += pending.batch.bytes.size();
  if (2 * waiting_records_ >= options_.queue_records_max ||
      2 * waiting_bytes_ >= options_.queue_bytes_max) {
    flush_producer();
  }
}

void KafkaSink::flush_producer() {
  producer_->flush(Millis(1));
  on_movement();
}

void KafkaSink::on_movement() {
  last_movement_ = now();
  waiting_records_ = 0;
  waiting_bytes_ = 0;
}

// For a full queue. Records spread over many partitions fill no request, so the queue stalls. After
// a stall, this returns true for a while.
bool KafkaSink::is_stalling() {
  constexpr Millis kStall{15};
  constexpr Millis kFlushPeriod{200};
  if (now() - last_movement_ >= kStall) {
    flushing_until_ = now() + kFlushPeriod;
  }
  return now() < flushing_until_;
}

void KafkaSink::send_lingering() {
  if (!in_flight_.empty() && now() - in_flight_.front().sent >= linger_) {
    flush_producer();
  }
}

QueueMetrics KafkaSink::queue() const {
  const auto share = [](size_t used, size_t most) {
    return std::min(static_cast<double>(used) / static_cast<double>(most), 1.0);
  };
  return {queued_records_, queued_bytes_,
          std::max(share(queued_records_, options_.queue_records_max),
                   share(queued_bytes_, options_.queue_bytes_max))};
}

bool KafkaSink::has_room_for(const RecordBatch& batch) const {
  return in_flight_.empty() ||
         (queued_records_ + batch.records.size() <= options_.queue_records_max &&
          queued_bytes_ + batch.bytes.size() <= options_.queue_bytes_max);
}

void KafkaSink::produce(InFlightBatch& pending) {
  pending.unacknowledged = pending.batch.records.size();
  // Other clients of the pool would still accept the batch, and leave a gap before it.
  if (failure_) {
    return;
  }
  producer_->prepare_topics(pending.batch);
  for (const Record& record : pending.batch.records) {
    make_room_in_request(pending.batch, record);
    if (failure_) [[unlikely]] {
      return;
    }
    const int code = producer_->produce(pending.batch, record, &pending);
    if (code == RD_KAFKA_RESP_ERR__FATAL) {
      // The delivery report with the original error is still to come.
      failure_ = failure_.value_or(Failure{code, record.topic->name});
      return;
    }
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
      refuse_locally(record, code);
    }
  }
}

void KafkaSink::refuse_locally(const Record& record, int code) {
  throw_if_retriable(code);
  // Earlier records may still be acknowledged, which lets the checkpoint advance up to this record.
  await_last_reports(kAnswerTimeout);
  throw_if_topic_is_missing(code, record.topic->name);
  if (is_too_large(code)) {
    throw DeliveryError(
        "a record of {} bytes for the topic {} is over the producer's size limit of {} bytes. "
        "Raise "
        "{} and the topic's max.message.bytes, and start again. The checkpoint stays before it",
        record.key.size + record.value.size, record.topic->name, record_bytes_max(options_.client),
        setting::kRequestSize);
  }
  throw DeliveryError(
      "cannot write to the topic {}: {}. Check that it exists, and this user's ACLs",
      record.topic->name, rd_kafka_err2str(static_cast<rd_kafka_resp_err_t>(code)));
}

void KafkaSink::poll() {
  if (producer_) [[likely]] {
    producer_->poll(Millis(0));
  }
  release_acknowledged();
  batch_pool_.drop_unused(now());
  if (options_.acked_offsets != nullptr) {
    options_.acked_offsets->throw_if_lost();
  }
  if (failure_) {
    handle_failure();
  } else if (!in_flight_.empty()) {
    producer_->busiest().warn_if_long(last_progress_);
  } else if (producer_) {
    close_if_idle();
  }
}

void KafkaSink::drain() {
  while (!in_flight_.empty()) {
    producer_->flush(Millis(2));
    poll();
  }
}

void KafkaSink::await_last_reports(Millis timeout) {
  for (const Instant end = now() + timeout; producer_->has_undelivered() && now() < end;) {
    producer_->flush(Millis(10));
  }
  release_acknowledged();
}

void KafkaSink::release_acknowledged() {
  if (tracker_) {
    tracker_->flush();
  }
  while (!in_flight_.empty() && in_flight_.front().unacknowledged == 0) {
    RecordBatch& batch = in_flight_.front().batch;
    queued_records_ -= batch.records.size();
    queued_bytes_ -= batch.bytes.size();
    last_progress_ = now();
    batch_pool_.keep(std::move(batch), last_progress_);
    acknowledged_ += in_flight_.front().is_offset ? 0 : 1;
    in_flight_.pop_front();
    on_movement();
  }
}

void KafkaSink::handle_failure() {
  await_last_reports(Millis(1000));
  const Failure failure = failure_.value_or(Failure());
  throw_if_retriable(failure.code);
  throw_if_topic_is_missing(failure.code, failure.topic);
  if (is_too_large(failure.code)) {
    if (const bool is_alone = queued_records_ == 1 && in_flight_.size() == 1;
        is_alone || transactions_ || !resend_in_smaller_requests()) {
      refuse_size(failure, is_alone);
    }
    return;
  }
  if (failure.code == RD_KAFKA_RESP_ERR_INVALID_RECORD) {
    throw DeliveryError(
        "the topic {} refuses a record as invalid, as a compacted topic does one with no key. Give "
        "the records a key with {}, or set the topic's cleanup.policy to delete, and start again. "
        "The checkpoint stays before it",
        failure.topic, setting::kKeyColumns);
  }
  if (failure.code == RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP) {
    throw DeliveryError(
        "the topic {} refuses a record's time, which is this machine's or an outbox row's. Set the "
        "clock, or raise the topic's message.timestamp.after.max.ms or before.max.ms. The "
        "checkpoint stays before it",
        failure.topic);
  }
  if (failure.code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
    throw DeliveryError(
        "may not write to the topic {}. Check this user's ACLs. The checkpoint stays before it",
        failure.topic);
  }
  if (is_secondary_error(failure.code)) {
    producer_->throw_if_broken();
  }
  throw DeliveryError(
      "Kafka did not take a record for the topic {}: {}{}. Fix that and start again; what was not "
      "acknowledged is then sent again",
      failure.topic, rd_kafka_err2str(static_cast<rd_kafka_resp_err_t>(failure.code)),
      producer_->client_for(failure.topic).last_error_clause());
}

// For a limit that was not known: it has been lowered since it was read, or may not be read.
void KafkaSink::refuse_size(const Failure& failure, bool is_alone) {
  const UserMessage message(
      "a {} is over the size limit of the topic {}. Raise the topic's max.message.bytes, and start "
      "again. To learn which row is too large, or to skip it, set {} to the topic's limit instead. "
      "The checkpoint stays before it",
      is_alone || !transactions_ ? fmt::format("record of {} bytes", failure.bytes) : "request",
      failure.topic, setting::kRequestSize);
  if (is_alone) {
    throw destination::RecordTooLarge(Fault(), message);
  }
  throw DeliveryError(Fault(), message);
}

// Java's producer splits a request that is over a topic's limit, and librdkafka does not. All later
// records are resent too, to keep the order.
bool KafkaSink::resend_in_smaller_requests() {
  constexpr size_t kSmallestWorthBatching = 4096;
  std::string& setting = options_.client["batch.size"];
  const size_t bytes = parse_number<size_t>(setting).value_or(kLibraryRequestBytes);
  if (bytes <= 1) {
    return false;
  }
  const size_t smaller = std::min(bytes, kLibraryRequestBytes) / 4;
  setting = std::to_string(smaller < kSmallestWorthBatching ? 1 : smaller);
  log_.warn_once(
      "a request was over the size limit of the topic {}, so smaller ones are sent from now on. "
      "Some records may come twice; a lower {} prevents this",
      failure_.value_or(Failure()).topic, setting::kBatchSize);
  // A request still in flight could otherwise arrive after the resent records.
  producer_->drain_healthy();
  release_acknowledged();
  open_producer();
  failure_.reset();
  for (InFlightBatch& pending : in_flight_) {
    pending.unacknowledged = pending.batch.records.size();
  }
  for (InFlightBatch& pending : in_flight_) {
    produce(pending);
  }
  return true;
}

}  // namespace binwake::kafka
