#include "runtime/operations/pipeline_claim.h"

#include <array>

#include "runtime/operations/stores.h"
#include "runtime/rewind/connector_stores.h"
#include "state/stored_state.h"

namespace binwake::operations {
namespace {

// The note stands under another connector's name, so all readers of the history skip it.
constexpr const char* kHostSource = ":host";
constexpr std::string_view kHostNoteStart = "/* run by ";
constexpr std::string_view kHostNoteEnd = " */";
constexpr const char* kRunCommand = "binwake run";

std::string read_last_host(state::HistoryStore& history, const std::string& source) {
  std::string host = kRunCommand;
  history.read_history([&](std::string_view text) {
    if (text.find(kHostSource) == std::string_view::npos) {
      return;
    }
    const auto record = state::read_history_record(text, source);
    if (record && record->ddl.starts_with(kHostNoteStart) && record->ddl.ends_with(kHostNoteEnd)) {
      host = record->ddl.substr(kHostNoteStart.size(),
                                record->ddl.size() - kHostNoteStart.size() - kHostNoteEnd.size());
    }
  });
  return host;
}

// Returns false if the lease is renewed.
bool outlast_lease(const config::ConnectorConfig& config, const std::string& holder, Log& log,
                   const std::stop_token& stop) {
  const auto offsets = open_topics({config.kafka->state.offsets}, false, log, stop).offsets;
  const std::string key =
      state::offset_key(config.pipeline.name, config.pipeline.format.topic_prefix);
  const auto read_lease = [&]() -> int64_t {
    const auto offset = rewind::CurrentOffset::of(offsets->load_offset(key));
    return offset.stored ? offset.stored->lease_epoch_millis : 0;
  };
  Clock clock;
  const int64_t first = read_lease();
  if (first > clock.epoch_millis()) {
    log.info("waiting to see whether {} still runs this pipeline", holder);
  }
  for (int64_t lease = first; lease > clock.epoch_millis(); lease = read_lease()) {
    if (lease > first) {
      return false;
    }
    clock.sleep(Millis(500), stop);
    if (stop.stop_requested()) {
      throw Stopped();
    }
  }
  return true;
}

}  // namespace

void claim_pipeline(const config::ConnectorConfig& config, const std::string& host, Log& log,
                    const std::stop_token& stop) {
  if (!config.kafka) {
    return;  // the state file has a lock
  }
  const std::string source = config.pipeline.format.topic_prefix + kHostSource;
  const std::string own = host.empty() ? kRunCommand : host;
  const auto history =
      open_topics({.history = config.kafka->state.history}, false, log, stop).history;
  const std::string last = read_last_host(*history, source);
  if (last == own) {
    return;
  }
  if (!outlast_lease(config, last, log, stop)) {
    throw Error(
        "{} is running pipeline {}, and two at once would publish its changes twice and out of "
        "order. Stop it there, and then start it again here",
        last, config.pipeline.name);
  }
  history->append_history(std::array{
      state::write_history_record({.ddl = fmt::format("{}{}{}", kHostNoteStart, own, kHostNoteEnd)},
                                  {source, Clock().epoch_millis()})});
}

}  // namespace binwake::operations
