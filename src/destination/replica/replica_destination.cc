#include "destination/replica/replica_destination.h"

#include <algorithm>

#include "base/text.h"

namespace binwake::replica {
namespace {

bool is_read_in_chunks(const Table& table) {
  return !table.key.empty() && std::ranges::none_of(table.key, [&](const std::string& name) {
    const std::optional<size_t> column = table.find_column(name);
    return !column || table.columns[*column].nullable;
  });
}

}  // namespace

bool KeylessPass::starts_with(SnapshotMark mark, const FilePosition& place, const Table& source,
                              const TableId& target) {
  using enum SnapshotMark;
  // The stream waits during a pass, so all rows of the pass have the same position.
  const bool is_last = mark == kLast || mark == kLastInTable;
  // A table's only row is marked as its last.
  const bool is_first = mark == kFirst || mark == kFirstInTable || (is_last && !open_at);
  const bool starts = is_first || open_at != place;
  if (starts && !is_first && is_read_in_chunks(source)) {
    throw DeliveryError(
        "table {} of the target has no key, and its rows come in chunks between other changes, "
        "which only a key can put together. Give it the source's key ({}), and start again",
        target.to_string(), join(source.key, ", "));
  }
  open_at = is_last ? std::nullopt : std::optional(place);
  return starts;
}

}  // namespace binwake::replica
