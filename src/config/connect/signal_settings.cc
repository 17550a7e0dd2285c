#include "config/connect/signal_settings.h"

#include <algorithm>

#include "base/text.h"
#include "config/connect/format_settings.h"
#include "config/connect/kafka_client_settings.h"

namespace binwake::config {
namespace {

std::set<std::string> read_channels(Reader& reader, const std::string& key,
                                    const std::string& fallback,
                                    const std::vector<std::string>& known) {
  std::set<std::string> channels;
  for (const std::string& name : split(to_lower(reader.text(key).value_or(fallback)), ',')) {
    if (name == "jmx" || name == "in-process") {
      reader.warn(
          key, fmt::format("has {}, which only a Java program has. The other channels work", name));
    } else if (std::ranges::count(known, name) == 0) {
      reader.error(key,
                   fmt::format("has \"{}\": it takes {}, with commas", name, join(known, ", ")));
    }
    channels.insert(name);
  }
  return channels;
}

kafka::SignalTopicOptions read_signal_topic(Reader& reader, const std::string& topic_prefix) {
  const std::optional<std::string> servers = reader.text("signal.kafka.bootstrap.servers");
  // If the topic is on the worker's cluster, it inherits the worker's security settings.
  std::vector<std::string> prefixes = {"signal.kafka.", "signal.consumer."};
  if (!servers || servers == reader.text("bootstrap.servers")) {
    prefixes.insert(prefixes.begin(), "");
  }
  kafka::SignalTopicOptions topic{
      reader.text("signal.kafka.topic").value_or(topic_prefix + "-signal"), topic_prefix,
      read_connection_settings(reader, prefixes)};
  topic.reader["group.id"] =
      reader.text("signal.kafka.groupId")
          .value_or(reader.text("signal.consumer.group.id").value_or("kafka-signal"));
  topic.is_creation_enabled = reader.flag("topic.creation.enable", true);
  return topic;
}

void warn_if_unread(Reader& reader, const std::string& key, const std::set<std::string>& channels,
                    const std::string& channel) {
  if (reader.text(key) && !channels.contains(channel)) {
    reader.warn(key, fmt::format("gives no signals until signal.enabled.channels has {}", channel));
  }
}

}  // namespace

SignalSettings read_signal_settings(Reader& reader, PipelineSpec& options, bool to_stdout) {
  const auto channels =
      read_channels(reader, "signal.enabled.channels", "source", {"source", "kafka", "file"});
  warn_if_unread(reader, "signal.data.collection", channels, "source");
  warn_if_unread(reader, "signal.kafka.topic", channels, "kafka");
  warn_if_unread(reader, "signal.file", channels, "file");
  // binwake never writes watermarks, so it satisfies either value.
  reader.flag("read.only", false);

  options.source.snapshot.reads_signal_table = channels.contains("source");
  SignalSettings settings;
  if (channels.contains("file")) {
    settings.file = reader.text("signal.file").value_or("file-signals.txt");
    reader.may_open("signal.file", *settings.file);
  }
  if (channels.contains("kafka") && !to_stdout) {
    settings.topic = read_signal_topic(reader, options.format.topic_prefix);
    check_topic_name(reader, "signal.kafka.topic", settings.topic->name);
    if (settings.topic->reader["bootstrap.servers"].empty()) {
      reader.required("signal.kafka.bootstrap.servers", "the address of the signal topic's Kafka");
    }
  }
  return settings;
}

void read_notification_settings(Reader& reader, PipelineSpec& options) {
  const std::string topic_key = "notification.sink.topic.name";
  const auto channels = read_channels(reader, "notification.enabled.channels", "", {"sink", "log"});
  if (channels.contains("sink")) {
    options.format.notification_topic = reader.required(topic_key, "a topic for the notifications");
    check_topic_name(reader, topic_key, options.format.notification_topic);
  } else if (reader.text(topic_key)) {
    reader.warn(topic_key, "gets nothing until notification.enabled.channels has sink");
  }
  options.logs_notifications = channels.contains("log");
  options.source.snapshot.notifies = channels.contains("sink") || channels.contains("log");
}

}  // namespace binwake::config
