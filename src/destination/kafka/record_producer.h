#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "model/kafka_options.h"
#include "model/record.h"
#include "net/kafka/client.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {

// Passes records to librdkafka, and first creates their topics if the options ask for that.
//
// It spreads many topics over several clients. An idempotent librdkafka producer scans all its
// partitions for each request, and a request holds one partition, so one client's cost is quadratic
// in the partition count. A topic stays with its client, which keeps its order.
class RecordProducer {
 public:
  using KeysOfTopic = std::function<TopicKeys(const std::string&)>;

  // The options have to outlive it. With a transactional id there is only one client.
  // `keys_of` tells the keys of a topic that has to be created.
  RecordProducer(const SinkOptions& options, Log& log, std::stop_token stop,
                 Client::DeliveryReport report, KeysOfTopic keys_of);

  // The settings that limit the topic's records, as it is or will be. Empty if not known.
  // Unless `is_fresh`, they may have been read earlier, together with another topic's.
  std::map<std::string, std::string> settings_of(const std::string& topic, bool is_fresh);

  // Returns once each topic that the batch names exists.
  void prepare_topics(const RecordBatch& batch);
  // Returns librdkafka's error code. The value is not copied, and must stay valid until its
  // delivery report, which carries `tag`.
  int produce(const RecordBatch& batch, const Record& record, void* tag);

  Client& first() { return members_.front().client; }
  Client& client_for(const std::string& topic);
  // The client with the most undelivered records, whose errors best explain a wait.
  Client& busiest();
  [[nodiscard]] bool has_undelivered() const;
  void poll(Millis wait);
  // Sends lingering records, and waits up to `wait` for each client that has any.
  void flush(Millis wait);
  // Returns once each client without a fatal error has delivered all its records.
  void drain_healthy();
  void throw_if_broken() const;

 private:
  struct Member {
    Member(const ClientSettings& settings, Log& log, const Client::DeliveryReport& report)
        : client(settings, log, report) {}

    [[nodiscard]] int undelivered() const;

    Client client;
    int partitions = 0;
  };

  struct OpenTopic {
    Client& client;
    TopicHandle handle;
    // The last known count.
    int partitions = 0;
  };

  Member& member_with_room();
  Client& admin();
  TopicCreator& creator();
  void read_ahead(const std::string& topic, size_t count);
  void create_missing(const std::vector<const Topic*>& topics);
  void require_partition(const Record& record);

  const SinkOptions& options_;
  Log& log_;
  std::stop_token stop_;
  Client::DeliveryReport report_;
  KeysOfTopic keys_of_;
  std::deque<Member> members_;
  std::unordered_map<std::string, Member*> member_by_topic_;
  std::optional<Client> admin_;
  std::optional<TopicCreator> creator_;
  // By topic, the settings that limit its records. Empty where Kafka did not tell.
  std::map<std::string, std::map<std::string, std::string>> limits_;
  std::unordered_map<const Topic*, OpenTopic> topics_;
};

}  // namespace binwake::kafka
