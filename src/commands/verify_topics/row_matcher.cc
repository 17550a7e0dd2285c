#include "commands/verify_topics/row_matcher.h"

#include <fmt/format.h>

#include <algorithm>

namespace binwake::verify {
namespace {

using SqlRow = state::Sqlite::Row;

// A count is negative if the topic has a row's delete, but not its insert.
constexpr std::string_view kStateColumns =
    "id, MAX(held, 0), held_digest, wanted, wanted_digest, keyless_row, millis, is_confirmed";
enum StateColumn : uint8_t {
  kId,
  kHeld,
  kHeldDigest,
  kWanted,
  kWantedDigest,
  kKeylessRow,
  kMillis,
  kIsConfirmed,
};

}  // namespace

RowMatcher::Database::Database() : sqlite(state::Sqlite::kTemporary, "Run verify again") {
  sqlite.run("PRAGMA journal_mode = OFF");
  sqlite.run("PRAGMA cache_size = -32768");
  // `held` counts a row's copies in the topic, and `wanted` those in the table.
  sqlite.run(
      "CREATE TABLE rows (tbl INTEGER, id TEXT, held INTEGER DEFAULT 0, held_digest TEXT DEFAULT "
      "'', wanted INTEGER DEFAULT 0, wanted_digest TEXT DEFAULT '', reads INTEGER DEFAULT 0, "
      "keyless_row TEXT, part INTEGER, nanos INTEGER DEFAULT 0, millis INTEGER, mismatch TEXT, "
      "is_confirmed INTEGER DEFAULT 0, PRIMARY KEY (tbl, id)) WITHOUT ROWID");
  // Rows without a key wait here until their common fields are known.
  sqlite.run(
      "CREATE TABLE staged (tbl INTEGER, digest TEXT, keyless_row TEXT, held INTEGER, "
      "wanted INTEGER, part INTEGER, nanos INTEGER, millis INTEGER)");
  sqlite.run("CREATE INDEX staged_tables ON staged (tbl)");
  sqlite.run("BEGIN");
}

void RowMatcher::run_prepared(std::string_view sql,
                              std::initializer_list<state::Sqlite::Argument> arguments,
                              const state::Sqlite::Consumer& consume) {
  auto found = shared_.prepared.find(sql);
  if (found == shared_.prepared.end()) {
    found = shared_.prepared.emplace(sql, database_.prepare(sql)).first;
  }
  database_.run(found->second, arguments, consume);
}

bool RowMatcher::is_followed(std::string_view id) {
  bool is_known = is_first_match_due_;
  if (!is_known) {
    run_prepared("SELECT 1 FROM rows WHERE tbl = ? AND id = ?", {table_, id},
                 [&](const SqlRow& /*row*/) { is_known = true; });
  }
  return is_known;
}

// Partitions are read side by side, so a record may come after a later truncate.
bool RowMatcher::is_truncated(const RecordPlace& place) const {
  return last_truncate_ && last_truncate_->partition != place.partition &&
         place.epoch_nanos < last_truncate_->epoch_nanos;
}

void RowMatcher::publish(std::string_view key, Fields fields, const RecordPlace& place) {
  if (is_truncated(place) || !is_followed(key)) {
    return;
  }
  // After partitions were added, a key may be in two of them.
  run_prepared(
      "INSERT INTO rows (tbl, id, held, held_digest, part, nanos, millis) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (tbl, id) DO UPDATE SET held = ?3, "
      "held_digest = ?4, part = ?5, nanos = ?6, millis = ?7 WHERE part = ?5 OR nanos <= ?6",
      {table_, key, int64_t{fields ? 1 : 0}, fields ? hasher_.digest_of(*fields) : "",
       place.partition, place.epoch_nanos, place.epoch_millis});
  recheck(key);
}

void RowMatcher::publish_keyless(std::string_view row, int64_t copies, const RecordPlace& place) {
  if (!is_truncated(place)) {
    add_keyless(row, {.in_topic = copies}, place);
  }
}

void RowMatcher::truncate(const RecordPlace& place) {
  const auto clear = [&](std::string_view statement) {
    database_.run(fmt::format("{} WHERE tbl = ? AND (part = ? OR nanos < ?)", statement),
                  {table_, place.partition, place.epoch_nanos});
  };
  clear("DELETE FROM staged");
  clear(is_first_match_due_ ? "DELETE FROM rows" : "UPDATE rows SET held = 0, held_digest = ''");
  if (!last_truncate_ || last_truncate_->epoch_nanos <= place.epoch_nanos) {
    last_truncate_ = place;
  }
  if (is_matching_) {
    match();
  }
}

void RowMatcher::forget_expected() {
  is_matching_ = false;
  database_.run("UPDATE rows SET wanted = 0, wanted_digest = '', reads = 0 WHERE tbl = ?",
                {table_});
}

void RowMatcher::expect(std::string_view key, std::span<const Member> fields) {
  if (is_followed(key)) {
    run_prepared(
        "INSERT INTO rows (tbl, id, wanted, wanted_digest, reads) VALUES (?1, ?2, 1, ?3, 1) "
        "ON CONFLICT (tbl, id) DO UPDATE SET wanted = 1, wanted_digest = ?3, reads = reads + 1",
        {table_, key, hasher_.digest_of(fields)});
  }
}

void RowMatcher::expect_keyless(std::string_view row) {
  may_lack_keys_ = true;
  add_keyless(row, {.in_table = 1}, {});
}

bool RowMatcher::has_key_that_was_read_twice() {
  return database_.number("SELECT 1 FROM rows WHERE tbl = ? AND reads > 1 LIMIT 1", {table_}) != 0;
}

void RowMatcher::add_keyless(std::string_view row, Copies copies, const RecordPlace& place) {
  const std::string digest = hasher_.digest_of(members_of(row));
  if (is_first_match_due_) {
    run_prepared("INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                 {table_, digest, row, copies.in_topic, copies.in_table, place.partition,
                  place.epoch_nanos, place.epoch_millis});
  } else if (common_fields_) {
    count_keyless(digest, row, copies, place);
  }
}

void RowMatcher::count_keyless(std::string_view digest, std::string_view row, Copies copies,
                               const RecordPlace& place) {
  const std::optional<std::string> id = hasher_.hash_of(digest, *common_fields_);
  has_lost_common_field_ |= !id;
  if (!id || !is_followed(*id)) {
    return;
  }
  run_prepared(
      "INSERT INTO rows (tbl, id, held, wanted, keyless_row, part, millis) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULLIF(?7, 0)) ON CONFLICT (tbl, id) DO UPDATE SET "
      "held = held + ?3, wanted = wanted + ?4, keyless_row = ?5, "
      "millis = NULLIF(MAX(IFNULL(millis, 0), ?7), 0)",
      {table_, *id, copies.in_topic, copies.in_table, row, place.partition, place.epoch_millis});
  recheck(*id);
}

void RowMatcher::count_staged() {
  std::set<std::string> wanted_fields;
  database_.run(
      "SELECT digest, MAX(wanted) FROM staged WHERE tbl = ? GROUP BY SUBSTR(CAST(digest AS BLOB), "
      "1, 4)",
      {table_}, [&](const SqlRow& layout) {
        const RowHasher::Names& fields = hasher_.fields_of(layout.text(0));
        if (layout.number(1) > 0) {
          wanted_fields.insert(fields.begin(), fields.end());
        }
        if (!common_fields_) {
          common_fields_ = fields;
        }
        std::erase_if(*common_fields_, [&](const std::string& name) {
          return std::ranges::count(fields, name) == 0;
        });
      });
  for (const std::string& name : wanted_fields) {
    if (std::ranges::count(*common_fields_, name) == 0) {
      uncompared_.insert(name);
    }
  }
  database_.run("SELECT digest, keyless_row, held, wanted, part, millis FROM staged WHERE tbl = ?",
                {table_}, [&](const SqlRow& row) {
                  count_keyless(row.text(0), row.text(1), {row.number(2), row.number(3)},
                                {.partition = row.number(4), .epoch_millis = row.number(5)});
                });
}

void RowMatcher::match() {
  if (is_first_match_due_) {
    if (may_lack_keys_) {
      count_staged();
    }
    database_.run("DELETE FROM staged WHERE tbl = ?", {table_});
    database_.run("SELECT SUM(wanted), SUM(MAX(held, 0)) FROM rows WHERE tbl = ?", {table_},
                  [&](const SqlRow& sums) {
                    table_rows_ = static_cast<uint64_t>(sums.number(0));
                    topic_rows_ = static_cast<uint64_t>(sums.number(1));
                  });
    is_first_match_due_ = false;
  }
  is_matching_ = true;
  // One statement clears the many rows that are the same in every way.
  database_.run(
      "DELETE FROM rows WHERE tbl = ? AND MAX(held, 0) = wanted AND held_digest = wanted_digest",
      {table_});
  database_.run(fmt::format("SELECT {} FROM rows WHERE tbl = ? AND held = wanted", kStateColumns),
                {table_}, [&](const SqlRow& row) { clear_if_equal(row); });
}

void RowMatcher::recheck(std::string_view id) {
  if (is_matching_) {
    static const std::string select =
        fmt::format("SELECT {} FROM rows WHERE tbl = ? AND id = ?", kStateColumns);
    run_prepared(select, {table_, id}, [&](const SqlRow& row) { clear_if_equal(row); });
  }
}

void RowMatcher::clear_if_equal(const SqlRow& selected) {
  const std::string_view held = selected.text(kHeldDigest);
  const std::string_view wanted = selected.text(kWantedDigest);
  if (selected.number(kHeld) != selected.number(kWanted) ||
      !hasher_.changed_fields(wanted, held).empty()) {
    return;
  }
  if (held != wanted) {
    for (const std::string& name : hasher_.fields_of(wanted)) {
      if (std::ranges::count(hasher_.fields_of(held), name) == 0) {
        uncompared_.insert(name);
      }
    }
  }
  const std::string id(selected.text(kId));
  run_prepared("DELETE FROM rows WHERE tbl = ? AND id = ?", {table_, id});
}

void RowMatcher::confirm(bool is_final) {
  database_.run(
      fmt::format("UPDATE rows SET is_confirmed = (keyless_row IS NULL OR ?3) AND (is_confirmed OR "
                  "?2 OR mismatch IS {0}), mismatch = {0} WHERE tbl = ?1",
                  "((wanted - held) || ' ' || HEX(held_digest) || ' ' || HEX(wanted_digest))"),
      {table_, int64_t{is_final ? 1 : 0}, int64_t{has_lost_common_field_ ? 0 : 1}});
}

bool RowMatcher::has_suspects() {
  return database_.number("SELECT 1 FROM rows WHERE tbl = ? LIMIT 1", {table_}) != 0;
}

bool RowMatcher::has_unconfirmed() {
  return database_.number("SELECT 1 FROM rows WHERE tbl = ? AND NOT is_confirmed LIMIT 1",
                          {table_}) != 0;
}

void RowMatcher::visit_suspects(const std::function<void(const Suspect&)>& visit) {
  database_.run(fmt::format("SELECT {} FROM rows WHERE tbl = ?", kStateColumns), {table_},
                [&](const SqlRow& row) {
                  Suspect suspect{.text = row.text(row.is_null(kKeylessRow) ? kId : kKeylessRow),
                                  .has_key = row.is_null(kKeylessRow),
                                  .copies_in_topic = row.number(kHeld),
                                  .copies_in_table = row.number(kWanted),
                                  .is_confirmed = row.number(kIsConfirmed) != 0};
                  if (suspect.copies_in_topic == suspect.copies_in_table) {
                    suspect.changed_fields =
                        hasher_.changed_fields(row.text(kWantedDigest), row.text(kHeldDigest));
                  }
                  if (!row.is_null(kMillis)) {
                    suspect.epoch_millis = row.number(kMillis);
                  }
                  visit(suspect);
                });
}

}  // namespace binwake::verify
