#include "state/ownership.h"

#include <fmt/core.h>

#include <array>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"
#include "state/stored_state.h"

namespace binwake::state {
namespace {

// The first member of the record, so that it is found without parsing.
constexpr std::string_view kEpochPrefix = R"({"binwake_turn":)";
constexpr const char* kEpochSource = ":turn";

std::string with_epoch(std::string_view record, uint64_t epoch) {
  return fmt::format("{}{},{}", kEpochPrefix, epoch, record.substr(1));
}

class EpochHistory : public HistoryStore {
 public:
  EpochHistory(std::shared_ptr<HistoryStore> store, uint64_t epoch)
      : store_(std::move(store)), epoch_(epoch) {}

  void read_history(const std::function<void(std::string_view)>& consume) override {
    store_->read_history(consume);
  }
  void read_new_history(const std::function<void(std::string_view)>& consume) override {
    store_->read_new_history(consume);
  }
  void append_history(std::span<const std::string> records) override {
    std::vector<std::string> marked;
    for (const std::string& record : records) {
      marked.push_back(with_epoch(record, epoch_));
    }
    store_->append_history(marked);
  }
  [[nodiscard]] std::string place() const override { return store_->place(); }

 private:
  std::shared_ptr<HistoryStore> store_;
  uint64_t epoch_;
};

}  // namespace

uint64_t epoch_of(std::string_view record) {
  if (!record.starts_with(kEpochPrefix)) {
    return 0;
  }
  record.remove_prefix(kEpochPrefix.size());
  return parse_number<uint64_t>(record.substr(0, record.find(','))).value_or(0);
}

bool is_epoch_start(std::string_view record, const std::string& topic_prefix) {
  return epoch_of(record) > 0 && read_history_record(record, topic_prefix + kEpochSource);
}

Ownership::Ownership(const std::string& topic_prefix)
    : topic_prefix_(topic_prefix),
      source_(topic_prefix + ":owner"),
      claim_("/* " + new_uuid(Clock().epoch_millis()) + " */") {}

void Ownership::verify(HistoryStore& history) {
  if (!has_claimed_) {
    history.append_history(
        std::array{write_history_record({.ddl = claim_}, {source_, Clock().epoch_millis()})});
    has_claimed_ = true;
    return;
  }
  std::string latest;
  uint64_t epoch = 0;
  history.read_history([&](std::string_view text) {
    // Retention may have removed claims, while records of their epochs remain.
    epoch = std::max(epoch, epoch_of(text));
    if (text.find(":owner") == std::string_view::npos) {
      return;
    }
    if (auto record = read_history_record(text, source_)) {
      latest = std::move(record->ddl);
      epoch_ = ++epoch;
    }
  });
  if (latest != claim_) {
    throw Fenced(
        "another instance with the same name has started and fenced this one, which therefore "
        "ends. Run only one");
  }
}

std::shared_ptr<HistoryStore> Ownership::begin_epoch(std::shared_ptr<HistoryStore> history) const {
  auto stamped = std::make_shared<EpochHistory>(std::move(history), epoch_);
  stamped->append_history(std::array{write_history_record(
      {.ddl = "/* a turn begins */"}, {topic_prefix_ + kEpochSource, Clock().epoch_millis()})});
  return stamped;
}

}  // namespace binwake::state
