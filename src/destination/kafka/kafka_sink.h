#pragma once

#include <deque>

#include "destination/kafka/ack_tracker.h"
#include "destination/kafka/batch_pool.h"
#include "destination/kafka/record_producer.h"
#include "destination/sink.h"
#include "net/kafka/transactions.h"

namespace binwake::kafka {

// The Kafka sink. It keeps each batch until all its records are acknowledged, and waits out an
// outage of any length.
class KafkaSink : public destination::Sink, private destination::SinkTopics {
 public:
  KafkaSink(SinkOptions options, Log& log, const std::stop_token& stop);

  void send(RecordBatch& batch) override;
  void poll() override;
  void send_lingering() override;
  void drain() override;
  [[nodiscard]] uint64_t acknowledged() const override {
    return options_.transactions ? committed_ : acknowledged_;
  }
  [[nodiscard]] QueueMetrics queue() const override;
  destination::SinkTopics* topics() override { return this; }

  // Only with transactions. Call it before the first send.
  void start_transactions(const std::stop_token& stop) { transactions_->start(stop); }
  // Commits all sent records together with this offset, or with its tombstone.
  void commit(std::string_view key, std::optional<std::string_view> offset);
  [[nodiscard]] bool has_open_transaction() const {
    return transactions_ && transactions_->is_open();
  }
  // From now on, an idle producer is closed. When it is reopened, `restart` must call
  // `start_transactions`, and throw unless this instance still owns the connector.
  void close_when_idle(std::function<void()> restart);

 private:
  struct InFlightBatch {
    RecordBatch batch;
    size_t unacknowledged = 0;
    Instant sent;
    bool is_offset = false;
  };

  struct Failure {
    int code = 0;
    std::string topic;
    size_t bytes = 0;
  };

  struct KnownTopic {
    TopicKeys keys = TopicKeys::kShared;
    destination::TopicLimits limits;
    // At least what librdkafka holds for it, if its limit is below a request's.
    size_t queued_bytes = 0;
    bool is_policy_reported = false;
  };

  const destination::TopicLimits& limits_of(const Topic& topic, TopicKeys keys) override;
  const destination::TopicLimits& refresh(const Topic& topic) override;
  void drop_refused() override;
  KnownTopic& known_topic(const Topic& topic, TopicKeys keys = TopicKeys::kShared);
  void report_other_policy(const std::string& name, TopicKeys keys, KnownTopic& known);
  void read_limits(const std::string& name, destination::TopicLimits& limits, bool is_fresh);
  void make_room_in_request(const RecordBatch& batch, const Record& record);
  [[noreturn]] void refuse_size(const Failure& failure, bool is_alone);

  void connect();
  void open_producer();
  void close_if_idle();
  void reopen_producer();
  void on_report(const rd_kafka_message_s& message);
  void produce(InFlightBatch& pending);
  void flush_producer();
  void on_movement();
  bool is_stalling();
  [[nodiscard]] bool has_room_for(const RecordBatch& batch) const;
  void await_last_reports(Millis timeout);
  void release_acknowledged();
  void handle_failure();
  void throw_if_retriable(int code);
  bool resend_in_smaller_requests();
  [[noreturn]] void refuse_locally(const Record& record, int code);

  SinkOptions options_;
  // linger.ms, which the sink applies in place of librdkafka.
  Millis linger_;
  Log& log_;
  // The most that librdkafka puts into a request of several records.
  size_t request_bytes_max_;
  std::unordered_map<std::string, KnownTopic> known_topics_;
  std::pair<const Topic*, KnownTopic*> last_topic_;
  std::deque<InFlightBatch> in_flight_;
  BatchPool batch_pool_;
  size_t queued_records_ = 0;
  size_t queued_bytes_ = 0;
  uint64_t acknowledged_ = 0;
  Instant last_progress_;
  // The last flush or acknowledgement, and what has been sent since.
  Instant last_movement_;
  size_t waiting_records_ = 0;
  size_t waiting_bytes_ = 0;
  Instant flushing_until_;
  std::optional<Failure> failure_;
  Topic offset_topic_;
  uint64_t committed_ = 0;
  std::function<void()> restart_;
  std::stop_token stop_;
  std::optional<AckTracker> tracker_;
  // Declared after the batches, because it points into them. Null while closed.
  std::unique_ptr<RecordProducer> producer_;
  std::optional<Transactions> transactions_;
};

}  // namespace binwake::kafka
