#include "engine/skips.h"

#include <array>
#include <optional>

#include "base/pattern.h"
#include "base/ranges.h"
#include "base/text.h"

namespace binwake::engine {
namespace {

using enum SkipNote::State;

// How releases up to 0.2.0 began the cause of each fault, in notes that have no code. These are
// stored bytes, so they stay as they are when a message is reworded. The groups give the subject.
constexpr auto kUncodedCauses = std::to_array<std::pair<const char*, const char*>>({
    {"incident", "the server logged an incident"},
    {"statement_without_rows",
     "a change to (?|some table()|table (.*?)) was logged as a statement"},
    {"maybe_temporary_table", "a TRUNCATE or ALTER of table (.*?) looks like"},
    {"unknown_event", "an event of the unknown type"},
    {"unknown_definition", "the definition that table (.*?) had here"},
    {"outdated_definition", "table (.*?) differs from its known"},
    {"drifted_definition", "table (.*?) differs on the server"},
    {"unread_ddl", "the DDL on table (.*?) cannot be followed"},
    {"unknown_label", "in a row of table (.*?): column (.*?) holds label number"},
    {"partial_json", "in a row of table (.*?): column (.*?) is logged as a partial update"},
    {"other", "in a row of table (.*?): "},
    {"record_too_large", "a record of \\d+ bytes for the topic (.*?) is over"},
    {"conversion_failed", "event.converting.failure.handling.mode is fail, and in column (.*?) a "},
    {"null_not_allowed", "column (.*?) cannot be NULL"},
    {"column_not_logged", "the row image leaves out column (.*?), "},
    {"transform_failed", "the transform (.*?) cannot take a record of the topic (.*?): "},
    {"illegal_topic", "the transforms send a record to \""},
    {"reserved_topic", "the transforms send a record to the topic (.*?), which"},
    {"negative_partition", "a record for the topic (.*?) names a negative"},
    {"negative_timestamp", "a record for the topic (.*?) has a time before"},
    {"not_bytes", "a record for the topic (.*?) has a .* where its converter"},
    {"bytes_as_string", "the field (.*?) holds bytes"},
    {"null_field", "the field (.*?) is null, which its schema"},
    {"cast_failed", "Cast cannot turn a \\w+ in the field (.*?) into "},
    {"cut_timestamp", "TimezoneConverter cannot read a TIMESTAMP that was cut"},
    {"time_too_large", "TimestampConverter cannot take a number"},
    {"time_not_in_format", "the field (.*?) does not fit TimestampConverter's format"},
    {"half_surrogate", "(?|the value()|the field (.*?)) holds half of a surrogate pair"},
    {"null_in_avro", "(?|the value()|the field (.*?)) is null, which its Avro schema"},
});

Fault fault_of_uncoded(const std::string& cause) {
  static const auto patterns = map_to_vector(kUncodedCauses, [](const auto& each) {
    return Pattern(fmt::format("(?s){}.*", each.second));
  });
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (const auto groups = patterns[i].groups(cause)) {
      return {kUncodedCauses[i].first, join(*groups, ".")};
    }
  }
  return {};
}

}  // namespace

void Skips::restore(const SkipNote& note) {
  states_[{note.place, note.fault ? *note.fault : fault_of_uncoded(note.cause)}] = note.state;
  count_ += note.state == kSkipped ? 1 : 0;
}

bool Skips::is_skipped(const std::string& place, const Fault& fault) const {
  const auto known = states_.find({place, fault});
  return known != states_.end() && known->second != kBlocked;
}

void Skips::skip_or_stop(const BadEvent& bad_event, StateStore& store, const Position& position) {
  const auto& [kind, place, cause] = bad_event;
  const auto known = states_.find({place, cause.fault()});
  const std::optional<SkipNote::State> before =
      known == states_.end() ? std::nullopt : std::optional(known->second);
  const bool skips = tolerated_.contains(kind) || before.value_or(kBlocked) != kBlocked;
  if (const SkipNote note{skips ? kSkipped : kBlocked, place,
                          cause.message().in(log_.front_end()).text(), cause.fault()};
      note.state != before) {
    store.append_skip(note, position);
    restore(note);
  }
  if (!skips) {
    throw Blocked(Fault{"skippable_event"}, "cannot go past {}: {}. {}", place, cause.message(),
                  store.how_to_skip(kind));
  }
  log_.warn("skipped the event ({}; {} so far): {}", place, count_, cause.message());
}

}  // namespace binwake::engine
