#pragma once

#include <functional>
#include <set>

#include "commands/verify_topics/row_hasher.h"
#include "state/sqlite.h"

namespace binwake::verify {

// Where and when a record was published.
struct RecordPlace {
  // Identifies a partition among all topics.
  int64_t partition = 0;
  // Orders the records of different partitions.
  int64_t epoch_nanos = 0;
  // The record's timestamp in Kafka.
  int64_t epoch_millis = 0;
};

// A key, or a row without one, of which the topic has not held the table's state.
struct Suspect {
  // The key, or else the whole row, as JSON.
  std::string_view text;
  bool has_key = true;
  int64_t copies_in_topic = 0;
  int64_t copies_in_table = 0;
  std::vector<std::string> changed_fields;
  // Of the last record. Absent if the topic has none for this row.
  std::optional<int64_t> epoch_millis;
  bool is_confirmed = false;
};

// Matches one table's rows with its replayed topic, in rounds, on disk. A round takes the topic's
// records so far, then the table's rows, then `match`, then the topic's further records. A row is
// cleared as soon as the topic holds the table's state. After the first `match`, only the rows that
// are left, the suspects, are followed.
class RowMatcher {
 public:
  // Absent for a row that is gone.
  using Fields = std::optional<std::span<const Member>>;

  // The nameless SQLite database that the matchers share.
  struct Database {
    Database();

    state::Sqlite sqlite;
    // The statements that run for each row.
    std::map<std::string_view, state::Sqlite::Statement> prepared;
  };

  // `table` is unique in the database.
  RowMatcher(Database& database, int64_t table)
      : shared_(database), database_(database.sqlite), table_(table) {}

  // The topic's records. `row` is a JSON object, and `copies` is 1 or -1.
  void publish(std::string_view key, Fields fields, const RecordPlace& place);
  void publish_keyless(std::string_view row, int64_t copies, const RecordPlace& place);
  void truncate(const RecordPlace& place);

  // The table's rows.
  void forget_expected();
  void expect(std::string_view key, std::span<const Member> fields);
  void expect_keyless(std::string_view row);
  // Otherwise, records that have no key are taken to be from before the table had one.
  void allow_keyless() { may_lack_keys_ = true; }
  // Valid until the first `match`.
  bool has_key_that_was_read_twice();

  void match();
  // Call once the topic has caught up with the read. Confirms each mismatch that the round before
  // has also had, or with `is_final` all of them.
  void confirm(bool is_final);

  bool has_suspects();
  bool has_unconfirmed();
  void visit_suspects(const std::function<void(const Suspect&)>& visit);

  // As of the first round.
  [[nodiscard]] uint64_t table_rows() const { return table_rows_; }
  [[nodiscard]] uint64_t topic_rows() const { return topic_rows_; }
  // The table's fields that some records lack.
  [[nodiscard]] const std::set<std::string>& uncompared_fields() const { return uncompared_; }

 private:
  struct Copies {
    int64_t in_topic = 0;
    int64_t in_table = 0;
  };

  // `sql` has to be static.
  void run_prepared(std::string_view sql, std::initializer_list<state::Sqlite::Argument> arguments,
                    const state::Sqlite::Consumer& consume = {});
  bool is_followed(std::string_view id);
  [[nodiscard]] bool is_truncated(const RecordPlace& place) const;
  void add_keyless(std::string_view row, Copies copies, const RecordPlace& place);
  void count_keyless(std::string_view digest, std::string_view row, Copies copies,
                     const RecordPlace& place);
  void count_staged();
  // `selected` has the columns of kStateColumns.
  void clear_if_equal(const state::Sqlite::Row& selected);
  void recheck(std::string_view id);

  Database& shared_;
  state::Sqlite& database_;
  int64_t table_;
  bool may_lack_keys_ = false;
  RowHasher hasher_;
  bool is_first_match_due_ = true;
  // The table's rows of this round are complete.
  bool is_matching_ = false;
  std::optional<RecordPlace> last_truncate_;
  // The fields that identify a row without a key: those that all such rows have.
  std::optional<RowHasher::Names> common_fields_;
  // DDL has since removed one of those, so such rows can no longer be followed.
  bool has_lost_common_field_ = false;
  uint64_t table_rows_ = 0;
  uint64_t topic_rows_ = 0;
  std::set<std::string> uncompared_;
};

}  // namespace binwake::verify
