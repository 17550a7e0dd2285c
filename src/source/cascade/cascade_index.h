#pragma once

#include <memory>
#include <optional>

#include "source/cascade/cipher.h"
#include "source/cascade/collations.h"
#include "source/cascade/foreign_key_graph.h"
#include "source/cascade/versioned_store.h"

namespace binwake::cascade {

enum class Status : uint8_t {
  kCurrent,
  // Cascades may have been missed. The table has no entries, and waits for a snapshot.
  kStale,
  // The entries are those of the rows that a job has read, and that the stream has had since.
  kFilling,
};

// A child table's part of the index.
struct IndexedTable {
  Child child;
  Status status = Status::kCurrent;
  // The id of the job that fills it.
  std::string job;
  // Starts the keys of the table's entries. 0 if it has none.
  uint64_t number = 0;
  // Some of its rows may wait to be read again.
  bool has_rereads = false;
  // Grows with each change of its entries.
  uint64_t version = 0;
};

// Rows that a cascade has updated, and whose other values only the server has.
struct Reread {
  VersionedStore::Entry stored;
  // With a foreign key, it stands for all rows that now have `wanted` in that key's columns, and
  // had `before` there. Otherwise `wanted` is one row's key, and `before` has its indexed columns.
  std::optional<size_t> foreign_key;
  std::string wanted;
  // Empty if the cascade has changed the row's key.
  std::string before;
  uint64_t number = 0;
};

// The local index from foreign keys to the child rows that have them, and the queue of re-reads. A
// row here has the values of Child::columns. The store is created at the first write.
class CascadeIndex {
 public:
  static constexpr size_t kEntriesPerScan = 256;

  explicit CascadeIndex(const stream::Context& context) : context_(context), collations_(context) {}

  // Returns whether the index is back in the state that the mark names.
  bool open(const CascadeMark& mark);
  // Returns whether there was an index.
  bool remove();
  // Returns false if the index has been removed, since it was stored in the other way.
  bool set_encryption(bool is_encrypted);
  // Null while there is none.
  [[nodiscard]] VersionedStore* store() const { return store_.get(); }
  void idle() { collations_.close_if_unused(); }

  // Sets the table's stored state. It is stale if that does not fit, or is missing where needed.
  void load(IndexedTable& table);
  // Discards the tables that `is_kept` does not name.
  void retain(const std::function<bool(const TableId&)>& is_kept);
  // Discards the table's entries and re-reads.
  void reset(IndexedTable& table, Status status, const std::string& job = "");
  void finish_filling(IndexedTable& table);

  // Equal for values that the foreign key takes for equal. Absent if one of them is NULL.
  std::optional<std::string> match_of(const Child& child, size_t foreign_key, Row values);
  std::optional<std::string> match_in(const Child& child, size_t foreign_key, Row row);
  static std::string identity_of(const Child& child, Row row);

  // With `may_exist`, an undo leaves an entry that was there before.
  void add(IndexedTable& table, Row row, bool may_exist = false);
  void remove(IndexedTable& table, Row row);
  // Some entries with this match, past the key `after`.
  std::vector<VersionedStore::Entry> find(const IndexedTable& table, size_t foreign_key,
                                          const std::string& match, std::string_view after);
  // The cells of an entry that `find` has given.
  [[nodiscard]] std::string cells_of(const IndexedTable& table, const VersionedStore::Entry& entry,
                                     size_t foreign_key, const std::string& match) const;

  // `before` is empty for a row with a new key.
  void queue_row(IndexedTable& table, Row before, Row after);
  // `after` may have no NULL.
  void queue_value(IndexedTable& table, size_t foreign_key, Row before, Row after);
  void cancel_row(const IndexedTable& table, Row row);
  // Keeps a re-read by value from publishing this row, whose present state has been published.
  void exclude_row(const IndexedTable& table, Row row);
  // Some re-reads of one kind, past the key `after`.
  std::vector<Reread> next_rereads(const IndexedTable& table, std::string_view after);
  // The key under which a re-read of this kind would find the row. Empty for none.
  std::string reread_key(const IndexedTable& table, std::optional<size_t> foreign_key, Row row);
  // Whether the re-read is still queued as it was, and has yet to publish this row.
  bool is_due(const IndexedTable& table, const Reread& reread, Row row);
  void finish(const IndexedTable& table, const Reread& reread);

 private:
  VersionedStore& writable();
  void save(const IndexedTable& table);
  [[nodiscard]] std::string sealed(std::string bytes) const;
  [[nodiscard]] std::string unsealed(std::string_view bytes) const;
  [[nodiscard]] std::string match_key(const IndexedTable& table, char kind, size_t foreign_key,
                                      const std::string& match) const;
  [[nodiscard]] std::string row_key(const IndexedTable& table, Row row) const;
  [[nodiscard]] std::string exclusion_key(const IndexedTable& table, uint64_t reread,
                                          Row row) const;
  void visit_entries(IndexedTable& table, Row row, const auto& visit);
  void queue(IndexedTable& table, const std::string& key, const std::optional<std::string>& old,
             std::string_view wanted, std::string_view before);
  [[nodiscard]] Reread parse(VersionedStore::Entry stored, size_t kind_place) const;

  const stream::Context& context_;
  Collations collations_;
  std::optional<Cipher> cipher_;
  std::unique_ptr<VersionedStore> store_;
};

}  // namespace binwake::cascade
