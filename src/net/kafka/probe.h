#pragma once

#include <thread>
#include <vector>

#include "net/kafka/acked_offsets.h"
#include "net/kafka/client.h"

namespace binwake::kafka {

// The end offset of each partition, by topic. A partition or a topic that the cluster cannot report
// at present is absent. A topic that does not exist has no partitions.
using EndOffsets = std::map<std::string, std::vector<std::optional<int64_t>>>;

// Consumer that inspects a cluster's end offsets and single records, uncommitted ones included. It
// creates no topic, and no call waits more than a few seconds for an answer.
class Probe {
 public:
  Probe(const ClientSettings& settings, Log& log, std::stop_token stop);

  Client& client() { return client_; }
  EndOffsets read_ends(const std::set<std::string>& topics);
  // Whether ACLs denied the topic in the last `read_ends`. Waiting will not reveal its ends.
  [[nodiscard]] bool is_forbidden(const std::string& topic) const {
    return forbidden_.contains(topic);
  }
  // Reads the records at exactly these offsets. A record that is gone has no checksum, and a record
  // that cannot be read at present is left out.
  LastRecords read_records(const std::map<Partition, int64_t>& offsets);

 private:
  Log& log_;
  std::stop_token stop_;
  Client client_;
  std::set<std::string> forbidden_;
};

// Polls the end offsets of topics for all of a worker's connectors, with one client and one thread
// per cluster. An idle connector can then close its own clients, each of which costs four threads
// that keep waking.
class EndOffsetPoller {
 public:
  explicit EndOffsetPoller(Log& log) : log_(log) {}

  // Returns the result of the last poll, a few seconds old. Never blocks, so a new topic is missing
  // at first. A topic is polled for as long as callers keep asking for it.
  EndOffsets ends(const ClientSettings& settings, const std::set<std::string>& topics);

 private:
  struct Watch {
    // These three are guarded by EndOffsetPoller::mutex_.
    std::map<std::string, Instant> last_asked;
    EndOffsets ends;
    bool is_finished = false;
    std::jthread thread;
  };

  void poll_loop(const ClientSettings& settings, Watch& watch, const std::stop_token& stop);

  Log& log_;
  Clock clock_;
  std::mutex mutex_;
  std::map<ClientSettings, Watch> watches_;  // guarded by mutex_
};

}  // namespace binwake::kafka
