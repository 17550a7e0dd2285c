#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/change.h"
#include "model/position.h"

namespace binwake::format {

// Offsets and history records as Debezium stores them, with flat fields of our own beside its.
// The readers throw Error for what is damaged, or comes from a later version.
constexpr int kStateVersion = 1;

// The key under which Connect stores a connector's offset.
std::string offset_key(std::string_view connector_name, std::string_view topic_prefix);
std::string write_offset(const Offset& offset);
Offset read_offset(std::string_view text);

struct HistoryStamp {
  std::string_view topic_prefix;
  int64_t epoch_millis = 0;
  bool with_comments = false;
};

std::string write_history_record(const HistoryRecord& record, const HistoryStamp& stamp);
// Absent for a record of another connector.
std::optional<HistoryRecord> read_history_record(std::string_view text,
                                                 std::string_view topic_prefix);

}  // namespace binwake::format
