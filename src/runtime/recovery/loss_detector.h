#pragma once

#include <thread>

#include "base/noncopyable.h"
#include "runtime/recovery/loss_auditor.h"

namespace binwake::recovery {

// Monitors one run: it updates the local copy, and makes the run throw kafka::RecordsLost once
// Kafka lacks an acknowledged record. It polls Kafka on its own thread, and must outlive the run's
// sink and stores.
class LossDetector : NonCopyable {
 public:
  explicit LossDetector(const RecoveryContext& context)
      : context_(context), clusters_(context, poller_stop_.get_token()) {}
  ~LossDetector();

  // Checks what earlier runs wrote. Call it before anything is written.
  void check_start();
  // The connector's Kafka settings, changed so that the sink and the stores report acknowledgements
  // here.
  config::KafkaSettings watched_settings();
  // Checks the offset that the run starts from, and starts polling.
  void begin(const std::optional<std::string>& offset, state::HistoryStore& history);
  // Calls `store`, which stores `offset`, unless records were lost. The local copy gets each record
  // before the offset passes it, and each offset after it is stored.
  void checkpoint(const std::string& offset, const std::function<void()>& store);
  // Stops polling and returns the losses. Call it after the run has failed, perhaps from an
  // undetected loss.
  kafka::LostPartitions finish(bool polls_again);

 private:
  void adopt_topics(state::HistoryStore& history);
  void record_losses(const kafka::LostPartitions& findings);
  void copy_history(int64_t offset, std::string_view record);
  void save(std::optional<std::string> offset);
  void poll_loop(const std::stop_token& stop);
  void stop_polling();

  const RecoveryContext& context_;
  kafka::AckedOffsets acked_offsets_;
  // What the local copy still lacks.
  LocalCopy::Update unsaved_;
  bool has_started_ = false;
  bool is_copy_failing_ = false;
  std::stop_source poller_stop_;
  std::stop_callback<std::function<void()>> on_stop_{context_.stop(),
                                                     [this] { poller_stop_.request_stop(); }};
  ClusterProbes clusters_;
  std::thread poller_;
};

}  // namespace binwake::recovery
