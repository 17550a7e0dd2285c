#pragma once

#include <functional>
#include <memory>
#include <memory_resource>
#include <vector>

#include "base/buffer.h"
#include "base/noncopyable.h"
#include "model/change.h"

namespace binwake {

// The bytes are no rows of their layout. The event can be skipped.
class UndecodableRows : public Error {
 public:
  using Error::Error;
};

// One thread's storage for the row that it is decoding, of any table.
struct RowScratch {
  struct Image {
    std::vector<Value> values;
    // For each column: storage for a converted value, and the value's bytes in the event.
    std::vector<Buffer> converted;
    std::vector<std::string_view> logged;
  };

  // Whose values the images have held.
  TablePtr table;
  Image before;
  Image after;
  Buffer expanded;
};

// How a table's rows are laid out in a source's bytes. It is immutable, and decoding is a pure
// function of the layout and the bytes, so any thread may do it.
class RowLayout : public Polymorphic {
 public:
  // The change's values are valid only during the call.
  using Visitor = std::function<void(const RowChange&)>;

  explicit RowLayout(TablePtr table) : table_(std::move(table)) {}

  [[nodiscard]] const TablePtr& table() const { return table_; }
  virtual void decode(const EncodedRows& rows, RowScratch& scratch, const Visitor& visit) const = 0;

 private:
  TablePtr table_;
};

// Rows as the source received them: one binlog event, or one block of a snapshot.
struct EncodedRows {
  std::shared_ptr<const RowLayout> layout;
  std::string_view bytes;
  // For the layout, such as the type of the binlog event.
  uint8_t format = 0;
};

// Decodes the rows on this thread, and gives the listener all but the first `skipped`.
void decode_into(ChangeListener& listener, const EncodedRows& rows, const Origin& origin,
                 RowScratch& scratch, uint64_t skipped = 0);

// A stretch of a source's output that owns its bytes, so that it can cross threads. A large
// transaction spans batches. Truncates and schema changes are barriers between batches.
class ChangeBatch {
 public:
  enum class Kind : uint8_t { kBegin, kRows, kEnd, kOffset, kUrgentOffset };

  struct Entry {
    Kind kind = Kind::kRows;
    Origin origin;
    EncodedRows rows;
    // For `offset_of`.
    size_t offset_index = 0;
  };

  void add(Kind kind, const Origin& origin, const EncodedRows& rows = {});
  void add(const Offset& offset, bool is_urgent);
  void clear();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Offset& offset_of(const Entry& entry) const {
    return offsets_[entry.offset_index];
  }
  [[nodiscard]] size_t byte_count() const { return byte_count_; }
  [[nodiscard]] bool has_rows() const { return has_rows_; }

 private:
  std::string_view keep(std::string_view bytes);

  std::pmr::monotonic_buffer_resource bytes_;
  size_t byte_count_ = 0;
  bool has_rows_ = false;
  std::vector<Entry> entries_;
  // Only the first `offset_count_` are in use. Assigning to an old one needs no allocation.
  std::vector<Offset> offsets_;
  size_t offset_count_ = 0;
};

}  // namespace binwake
