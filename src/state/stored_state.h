#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "model/format_options.h"
#include "model/history_record.h"
#include "model/position.h"

namespace binwake::state {

// Codecs for offsets and history records, in Debezium's format plus binwake's own flat fields. The
// readers throw Error for text that is damaged, or that a later version wrote.
constexpr int kStateVersion = 1;

// `names` are the stored spellings, in the order of the enum.
template <typename Enum>
Enum enum_named(std::span<const std::string_view> names, const std::string& name,
                const char* what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw Error("it has the unknown {} {}: run a newer binwake", what, name);
  }
  return static_cast<Enum>(found - names.begin());
}

// The key under which Connect stores a connector's offset.
std::string offset_key(std::string_view connector_name, std::string_view topic_prefix);
std::string write_offset(const Offset& offset);
// Writes only Debezium's fields.
std::string write_debezium_offset(const Position& position);
Offset read_offset(std::string_view text);

// A stored offset's text, and all its parsed fields.
struct StoredOffset {
  std::string text;
  Offset offset;
  bool is_binwakes = false;
  // How much of the first transaction Debezium skips.
  int64_t rows_to_skip = 0;
  int64_t events_to_skip = 0;
  bool has_incremental_snapshot = false;
  // When a running binwake's lease expires. 0 for no lease.
  int64_t lease_epoch_millis = 0;

  static StoredOffset read(std::string_view text);
  [[nodiscard]] bool skips() const { return rows_to_skip != 0 || events_to_skip != 0; }
};

// The tables that Debezium had yet to finish in an incremental snapshot, as a job with no uid.
SnapshotJob read_unfinished_tables(std::string_view offset);

// Returns `offset` with this lease, or with none for 0. Text that is no JSON object is unchanged.
std::string with_lease(std::string_view offset, int64_t epoch_millis);
// Returns compact JSON. Throws Error for an offset that Connect would discard or Debezium refuse.
std::string normalise_offset(std::string_view text);

struct HistoryStamp {
  std::string_view topic_prefix;
  int64_t epoch_millis = 0;
  DescriptionStyle description;
};

std::string write_history_record(const HistoryRecord& record, const HistoryStamp& stamp);
std::string write_note_record(const SnapshotNote& note, const Position& position,
                              const HistoryStamp& stamp);
std::string write_skip_record(const SkipNote& skip, const Position& position,
                              const HistoryStamp& stamp);
// Cheap substring tests that avoid parsing all other records.
bool may_be_note_record(std::string_view text);
bool may_be_move_record(std::string_view text);
// Absent for a record of another connector.
std::optional<HistoryRecord> read_history_record(std::string_view text,
                                                 std::string_view topic_prefix);

}  // namespace binwake::state
