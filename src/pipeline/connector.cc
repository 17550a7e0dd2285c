#include "pipeline/connector.h"

#include "base/error.h"
#include "capture/source.h"
#include "format/stored_state.h"
#include "pipeline/delivery.h"

namespace binwake::pipeline {
namespace {

Offset read_stored_offset(const std::string& text, const sink::OffsetStore& store) {
  try {
    return format::read_offset(text);
  } catch (const Error& error) {
    throw Error("cannot use the offset in {}: {}. Mend it, or rename the connector to start anew",
                store.place(), error.what());
  }
}

void recall_history(const Options& options, sink::HistoryStore& history, capture::Source& source) {
  size_t number = 0;
  bool has_any = false;
  history.read_history([&](std::string_view text) {
    ++number;
    try {
      if (const auto record = format::read_history_record(text, options.format.topic_prefix)) {
        has_any = source.recall(*record) || has_any;
      }
    } catch (const Error& error) {
      throw Error(
          "cannot use record {} of the schema history in {}: {}. Restore the history, or rename "
          "the connector to start anew",
          number, history.place(), error.what());
    }
  });
  if (!has_any) {
    throw Error(
        "there is a stored offset, but {} holds no schema history up to it. Restore the history, "
        "or rename the connector to start with a new snapshot",
        history.place());
  }
}

void restore(const Options& options, const Destination& destination, capture::Source& source,
             Log& log) {
  if (!destination.offsets) {
    return;
  }
  sink::OffsetStore& store = *destination.offsets;
  const auto text =
      store.load_offset(format::offset_key(options.name, options.format.topic_prefix));
  if (!text) {
    log.info("connector {} has no offset in {} yet", options.name, store.place());
    return;
  }
  const Offset offset = read_stored_offset(*text, store);
  log.info("connector {} goes on from its offset in {}", options.name, store.place());
  source.resume_from(offset);
  recall_history(options, *destination.history, source);
}

// The first failure is the one to report.
void attempt(Log& log, const std::function<void()>& last_step) {
  try {
    last_step();
  } catch (const Error& error) {
    log.warn("the last checkpoint was not stored: {}", error.what());
  }
}

}  // namespace

void run_connector(const Options& options, const std::function<Destination()>& open_destination,
                   Clock& clock, Log& log, const std::stop_token& stop) {
  Delivery delivery(options, clock, log);
  capture::Source source(options.source, delivery, clock, log, stop);
  try {
    source.connect();
    Destination destination = open_destination();
    restore(options, destination, source, log);
    delivery.open(std::move(destination));
  } catch (const Stopped&) {
    return;
  }
  try {
    try {
      source.run();
    } catch (const Stopped&) {
      log.info("stopping");
    }
    if (!delivery.finish()) {
      log.warn("the reader of stdout has not taken the last records, so the next run repeats them");
    }
  } catch (const DeliveryError&) {
    attempt(log, [&] { delivery.store_acknowledged(); });
    throw;
  } catch (const Error&) {
    attempt(log, [&] { delivery.finish(); });
    throw;
  }
}

}  // namespace binwake::pipeline
