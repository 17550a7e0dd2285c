#include "state/kafka/signal_topic.h"

#include "model/calendar.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

// Returns the consumer's settings. They allow automatic topic creation only after this function has
// ensured that the topic cannot get too few replicas.
ClientSettings prepare_signal_topic(const SignalTopicOptions& options, Log& log,
                                    const std::stop_token& stop) {
  ClientSettings settings = options.reader;
  try {
    if (options.is_creation_enabled) {
      Client client(options.reader, log);
      client.connect(stop);
      if (TopicCreator creator(client, log); !creator.exists(options.name)) {
        // Only the first partition is read.
        creator.create_ahead_of_broker({options.name}, 1);
      }
    }
    settings["allow.auto.create.topics"] = "true";
  } catch (const DeliveryError& error) {
    // A problem with signals must not hold up the stream.
    log.warn("cannot look for the signal topic {}: {}", options.name, error.message());
  }
  return settings;
}

}  // namespace

SignalTopic::SignalTopic(SignalTopicOptions options, Log& log, const std::stop_token& stop)
    : options_(std::move(options)),
      log_(log),
      tail_(prepare_signal_topic(options_, log, stop), options_.name, std::nullopt, log) {}

std::vector<SignalText> SignalTopic::read() {
  std::vector<SignalText> signals;
  tail_.read([&](const Message& message) {
    // The timestamp distinguishes it from a record of a deleted topic with the same name.
    std::string place = fmt::format("{}:{} of {}", options_.name, message.offset,
                                    iso_time(message.epoch_millis * 1000));
    if (message.key != options_.key) {
      log_.info("the signal at {} is not this connector's: its key is not {}", place, options_.key);
    } else if (message.value) {
      signals.push_back({std::move(place), std::string(*message.value)});
    }
  });
  return signals;
}

}  // namespace binwake::kafka
