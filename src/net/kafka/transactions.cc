#include "net/kafka/transactions.h"

#include <librdkafka/rdkafka.h>

#include "net/kafka/handles.h"

namespace binwake::kafka {
namespace {

using Failure = Owned<rd_kafka_error_t>;

Failure failure_of(rd_kafka_error_t* error) {
  return {error, rd_kafka_error_destroy};
}

void throw_if_unauthorized(const Failure& failure) {
  const rd_kafka_resp_err_t code = rd_kafka_error_code(failure.get());
  if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
      code == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED) {
    throw DeliveryError(
        "Kafka refuses a transaction: {}. Check this user's Write ACLs, on each topic and on the "
        "transactional id",
        rd_kafka_error_string(failure.get()));
  }
}

// If the writer dies, readers wait this long, unless another writer takes over.
constexpr Millis kWriteTimeMax{10'000};

ClientSettings transactional_settings(ClientSettings settings,
                                      const std::string& transactional_id) {
  settings["transactional.id"] = transactional_id;
  settings["transaction.timeout.ms"] = settings["message.timeout.ms"] =
      std::to_string(kWriteTimeMax.count());
  settings["enable.gapless.guarantee"] = "false";
  return settings;
}

}  // namespace

// Aborts, since readers would otherwise wait for the transaction to time out.
Transactions::~Transactions() {
  constexpr int kAbortMillis = 2000;
  if (is_open_ && !is_committing_) {
    failure_of(rd_kafka_abort_transaction(client_.handle(), kAbortMillis));
  }
}

void Transactions::start(const std::stop_token& stop) {
  constexpr int kSliceMillis = 1000;
  const Instant since = std::chrono::steady_clock::now();
  while (const Failure failure =
             failure_of(rd_kafka_init_transactions(client_.handle(), kSliceMillis))) {
    if (rd_kafka_error_is_retriable(failure.get()) == 0) {
      throw DeliveryError(
          "Kafka at {} allows no transactions: {}. Check this user's ACL on the transactional id, "
          "and {}",
          client_.servers(), rd_kafka_error_string(failure.get()),
          UserMessage("transaction.timeout.ms against the broker's transaction.max.timeout.ms")
              .for_pipeline("that the broker's transaction.max.timeout.ms is 60000 or more"));
    }
    if (stop.stop_requested()) {
      throw Stopped();
    }
    // Some failures return at once, and only a poll delivers their causes.
    client_.back_off(since, Millis(10));
  }
}

void Transactions::begin_if_none() {
  if (is_open_) {
    return;
  }
  if (const Failure failure = failure_of(rd_kafka_begin_transaction(client_.handle()))) {
    throw Uncommitted("cannot begin a Kafka transaction: {}", rd_kafka_error_string(failure.get()));
  }
  is_open_ = true;
}

void Transactions::throw_if_refused() {
  // Inside a transaction this call always fails, with the error that broke the transaction.
  if (is_open_) {
    throw_if_unauthorized(failure_of(rd_kafka_begin_transaction(client_.handle())));
  }
}

void Transactions::commit() {
  is_committing_ = true;
  if (const Failure failure = failure_of(
          rd_kafka_commit_transaction(client_.handle(), static_cast<int>(timeout_.count())))) {
    throw_if_unauthorized(failure);
    throw Uncommitted("a Kafka transaction did not commit, or not in time: {}",
                      rd_kafka_error_string(failure.get()));
  }
  is_committing_ = is_open_ = false;
}

FencedProducer::FencedProducer(const ClientSettings& settings, const std::string& transactional_id,
                               Log& log, const std::stop_token& stop)
    : producer_(
          transactional_settings(settings, transactional_id), log,
          [this](const rd_kafka_message_t& message) { end_ = std::max(end_, message.offset + 1); }),
      transactions_(producer_.client(), kWriteTimeMax) {
  producer_.client().connect(stop);
  transactions_.start(stop);
}

int64_t FencedProducer::write(const std::string& topic, std::span<const KeyValue> records) {
  transactions_.begin_if_none();
  for (const KeyValue& record : records) {
    producer_.send(topic, 0, record.key, record.value);
  }
  rd_kafka_flush(producer_.client().handle(), static_cast<int>(kWriteTimeMax.count()));
  const int failure = producer_.failure();
  if (failure == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
      failure == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) {
    throw DeliveryError("cannot write to the topic {}: {}. Check its limits, and this user's ACLs",
                        topic, error_text(failure));
  }
  if (failure != 0) {
    transactions_.throw_if_refused();
    throw Uncommitted("cannot write to the topic {}: {}", topic, error_text(failure));
  }
  transactions_.commit();
  return end_;
}

}  // namespace binwake::kafka
