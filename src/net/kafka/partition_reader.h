#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/record.h"
#include "net/kafka/consumer.h"

namespace binwake::kafka {

// An offset for each partition of each topic.
using TopicOffsets = std::map<std::string, std::vector<int64_t>>;

// The clients that PartitionReaders share, for committed records. The caller keeps the offsets.
class Fetcher {
 public:
  Fetcher(const ClientSettings& settings, Log& log, std::stop_token stop);

  // Returns each topic with its number of partitions.
  std::map<std::string, int> list_topics(const std::string& prefix);

  enum class Edge : uint8_t { kStart, kCommittedEnd, kEnd };
  // Throws Unreachable if any partition does not answer.
  TopicOffsets read_edges(const std::map<std::string, int>& topics, Edge edge);
  // The offset of each partition's first record at or after that time. Negative if there is none.
  TopicOffsets read_offsets_at(const std::map<std::string, int>& topics, int64_t epoch_millis);

  Client& client() { return client_; }

 private:
  friend class PartitionReader;

  Log& log_;
  std::stop_token stop_;
  Client client_;
  // Reads uncommitted, so it sees past an open transaction.
  Client watcher_;
  std::set<std::string> awaited_topics_;
};

// Reader of one partition. After construction, any one thread at a time may use it.
class PartitionReader {
 public:
  PartitionReader(Fetcher& fetcher, std::string topic, int partition);

  // Also frees the prefetched records. Fetching resumes at the next peek.
  void seek(int64_t offset);
  // Waits for the next record, or returns null if there is none before `end`. The record is valid
  // until a pop or a seek.
  const rd_kafka_message_s* peek(int64_t end);
  void pop() { next_.reset(); }

 private:
  Fetcher& fetcher_;
  Partition partition_;
  std::optional<Consumer> consumer_;
  // Every record before this offset has been fetched.
  int64_t position_ = 0;
  Consumer::Fetched next_;
};

std::vector<Header> headers_of(const rd_kafka_message_s& message);
bool has_header(const rd_kafka_message_s& message, const char* name);

}  // namespace binwake::kafka
