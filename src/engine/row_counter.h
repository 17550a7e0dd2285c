#pragma once

#include <algorithm>
#include <map>

#include "model/change.h"

namespace binwake::engine {

// Counts the written rows of a large transaction, so that a checkpoint can lie inside it. The
// source only names the transaction in its offsets, since it does not decode the rows.
class RowCounter {
 public:
  // Takes the field of each offset in turn. A new transaction brings an earlier run's counts. Every
  // offset inside a counted transaction has to name it, or its rows would be counted anew.
  void follow(const std::optional<PartlyPublished>& partly) {
    if (!partly || !published_ || partly->transaction != published_->transaction) {
      published_ = partly;
      restart();
    }
  }
  // The transaction starts from its first row, perhaps not for the first time.
  void restart() {
    seen_.clear();
    table_seen_ = nullptr;
  }
  void enter(const TableId& id, const Origin& origin) {
    table_seen_ = table_published_ = nullptr;
    if (origin.is_counted && published_) {
      // Another run may derive other rows, so those are counted under a name that no table has.
      const TableId counted{id.database, origin.is_derived ? id.name + ' ' : id.name};
      table_seen_ = &seen_[counted];
      table_published_ = &published_->rows[counted];
    }
  }

  // Whether the table's next row has been published before.
  [[nodiscard]] bool is_repeat() const {
    return table_seen_ != nullptr && *table_seen_ < *table_published_;
  }
  void count(uint64_t rows) {
    if (table_seen_ != nullptr) {
      *table_seen_ += rows;
      *table_published_ = std::max(*table_published_, *table_seen_);
    }
  }
  // For an offset. Absent before the first row.
  [[nodiscard]] std::optional<PartlyPublished> published() const {
    return published_ && !published_->rows.empty() ? published_ : std::nullopt;
  }

 private:
  std::optional<PartlyPublished> published_;
  std::map<TableId, uint64_t> seen_;
  // The current table's place in each. Null for rows that are not counted.
  uint64_t* table_seen_ = nullptr;
  uint64_t* table_published_ = nullptr;
};

}  // namespace binwake::engine
