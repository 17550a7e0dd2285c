#include "destination/reconcile/key_store.h"

namespace binwake::reconcile {
namespace {

const std::string kSelectEntries = "SELECT slot, offset, ms, owner, shape, fields FROM keys ";

state::Sqlite open_key_database() {
  state::Sqlite database(state::Sqlite::kTemporary, "Check that disk, and start again");
  database.run("PRAGMA journal_mode = OFF");
  database.run("PRAGMA cache_size = -16384");
  // After partitions were added, a key may be in two partitions.
  database.run(
      "CREATE TABLE keys (scope, key, slot, offset, ms, owner, shape, fields, "
      "PRIMARY KEY (scope, key, slot)) WITHOUT ROWID");
  database.run("CREATE TABLE seen (scope, key, fields, PRIMARY KEY (scope, key)) WITHOUT ROWID");
  database.run("BEGIN");
  return database;
}

state::Sqlite::Consumer entry_consumer(const KeyStore::EntryVisitor& visit) {
  return [&visit](const state::Sqlite::Row& row) {
    visit({row.number(0), row.number(1), row.number(2), static_cast<Owner>(row.number(3)),
           row.number(4), std::string(row.text(5))});
  };
}

}  // namespace

KeyStore::KeyStore()
    : database_(open_key_database()),
      put_(database_.prepare("REPLACE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?)")),
      erase_(database_.prepare("DELETE FROM keys WHERE scope = ? AND key = ? AND slot = ?")),
      find_(database_.prepare(kSelectEntries + "WHERE scope = ? AND key = ?")),
      mark_seen_(database_.prepare("REPLACE INTO seen VALUES (?, ?, ?)")),
      find_seen_(database_.prepare("SELECT fields FROM seen WHERE scope = ? AND key = ?")) {}

void KeyStore::put(int64_t scope, const KeyDigest& key, const Entry& entry) {
  database_.run(put_, {scope, key.view(), entry.slot, entry.offset, entry.epoch_millis,
                       static_cast<int64_t>(entry.owner), entry.shape, entry.field_hashes});
}

void KeyStore::erase(int64_t scope, const KeyDigest& key, int64_t slot) {
  database_.run(erase_, {scope, key.view(), slot});
}

void KeyStore::erase_own(int64_t scope) {
  database_.run("DELETE FROM keys WHERE scope = ? AND owner = ?",
                {scope, static_cast<int64_t>(Owner::kTable)});
}

void KeyStore::visit(int64_t scope, const KeyDigest& key, const EntryVisitor& visit) {
  database_.run(find_, {scope, key.view()}, entry_consumer(visit));
}

void KeyStore::mark_seen(int64_t scope, const KeyDigest& key, std::string_view field_hashes) {
  database_.run(mark_seen_, {scope, key.view(), field_hashes});
}

std::optional<std::string> KeyStore::find_seen(int64_t scope, const KeyDigest& key) {
  std::optional<std::string> found;
  database_.run(find_seen_, {scope, key.view()},
                [&](const state::Sqlite::Row& row) { found = row.text(0); });
  return found;
}

void KeyStore::visit_unseen(int64_t scope, const EntryVisitor& visit) {
  database_.run(kSelectEntries +
                    "WHERE scope = ? AND NOT EXISTS "
                    "(SELECT 1 FROM seen WHERE seen.scope = keys.scope AND seen.key = keys.key)",
                {scope}, entry_consumer(visit));
}

}  // namespace binwake::reconcile
