#include "runtime/operations/run_context.h"

#include <deque>
#include <unordered_set>

#include "destination/sink.h"

namespace binwake::operations {
namespace {

class ObservedSink : public destination::Sink {
 public:
  ObservedSink(std::unique_ptr<destination::Sink> sink, Observer observer)
      : sink_(std::move(sink)), observer_(std::move(observer)) {}

  void send(RecordBatch& batch) override {
    if (observer_.on_topic) {
      report_topics(batch);
    }
    if (observer_.on_batch) {
      observer_.on_batch(batch);
    }
    source_times_.push_back(observer_.metrics->read_epoch_micros());
    ++sent_;
    report();
    sink_->send(batch);
  }
  void poll() override {
    sink_->poll();
    report();
  }
  void send_lingering() override { sink_->send_lingering(); }
  void drain() override {
    sink_->drain();
    report();
  }
  [[nodiscard]] uint64_t acknowledged() const override { return sink_->acknowledged(); }
  [[nodiscard]] QueueMetrics queue() const override { return sink_->queue(); }
  void sync() override { sink_->sync(); }
  destination::SinkTopics* topics() override { return sink_->topics(); }

 private:
  void report_topics(const RecordBatch& batch) {
    // The list of topics may have been reset meanwhile.
    if (const Instant now = Clock().now(); now - topics_since_ > Millis(1000)) {
      topics_.clear();
      topics_since_ = now;
    }
    const Topic* previous = nullptr;
    for (const Record& record : batch.records) {
      if (std::exchange(previous, record.topic) != record.topic &&
          topics_.insert(record.topic).second) {
        observer_.on_topic(record.topic->name);
      }
    }
  }

  void report() {
    while (source_times_.size() > sent_ - sink_->acknowledged()) {
      source_times_.pop_front();
    }
    observer_.metrics->record_activity();
    observer_.metrics->record_queue(sink_->queue(), source_times_.empty()
                                                        ? std::nullopt
                                                        : std::optional(source_times_.front()));
  }

  std::unique_ptr<destination::Sink> sink_;
  Observer observer_;
  uint64_t sent_ = 0;
  // How far the source had been read, for each batch that is not acknowledged.
  std::deque<int64_t> source_times_;
  std::unordered_set<const Topic*> topics_;
  Instant topics_since_;
};

}  // namespace

std::unique_ptr<destination::Sink> Observer::watch(std::unique_ptr<destination::Sink> sink) const {
  return std::make_unique<ObservedSink>(std::move(sink), *this);
}

}  // namespace binwake::operations
