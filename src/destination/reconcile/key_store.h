#pragma once

#include <optional>
#include <string>

#include "destination/reconcile/record_parser.h"
#include "state/sqlite.h"

namespace binwake::reconcile {

// Store of the keys that topics hold, in a nameless temporary file with a bounded cache. It has
// only digests and hashes. A scope is the keys of one table.
class KeyStore {
 public:
  // The last record of a key in one partition, if it leaves a row.
  struct Entry {
    // Numbers the partitions of the scope's topics.
    int64_t slot = 0;
    int64_t offset = 0;
    int64_t epoch_millis = 0;
    Owner owner = Owner::kUnknown;
    // A hash of the key's field names, kinds and declared types.
    int64_t shape = 0;
    std::string field_hashes;
  };
  using EntryVisitor = std::function<void(const Entry&)>;

  KeyStore();

  int64_t new_scope() { return ++scopes_; }

  void put(int64_t scope, const KeyDigest& key, const Entry& entry);
  void erase(int64_t scope, const KeyDigest& key, int64_t slot);
  void erase_own(int64_t scope);
  void visit(int64_t scope, const KeyDigest& key, const EntryVisitor& visit);

  // A key is seen once the table or the stream has shown it.
  void mark_seen(int64_t scope, const KeyDigest& key, std::string_view field_hashes);
  // Its field hashes. Absent if it is not seen.
  std::optional<std::string> find_seen(int64_t scope, const KeyDigest& key);
  void visit_unseen(int64_t scope, const EntryVisitor& visit);

 private:
  state::Sqlite database_;
  state::Sqlite::Statement put_;
  state::Sqlite::Statement erase_;
  state::Sqlite::Statement find_;
  state::Sqlite::Statement mark_seen_;
  state::Sqlite::Statement find_seen_;
  int64_t scopes_ = 0;
};

}  // namespace binwake::reconcile
