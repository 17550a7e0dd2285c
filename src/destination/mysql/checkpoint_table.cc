#include "destination/mysql/checkpoint_table.h"

#include "base/binary_text.h"
#include "base/text.h"

namespace binwake::replica {
namespace {

constexpr int kVersion = 1;

}  // namespace

std::string short_digest(std::string_view text) {
  return fmt::format("{:016x}", fnv1a(text));
}

CheckpointTable::CheckpointTable(const Options& options)
    : options_(options),
      name_sql_(quote_string(options.name)),
      lock_sql_(fmt::format("'binwake apply {}'",
                            short_digest(options.state_database + '\0' + options.name))),
      positions_{options.state_database, "apply_positions"},
      history_{options.state_database, "apply_history"} {}

CheckpointTable::CheckpointTable(const Options& options, Session& control)
    : CheckpointTable(options) {
  lock_name(control);
  Rows rows;
  explain_refusal([&] {
    if (exists(control)) {
      // FOR UPDATE waits for a commit that a killed process has left in progress.
      rows = control.query(
          fmt::format("SELECT part, version, revision, value FROM {} WHERE name = {} FOR UPDATE",
                      positions_.to_sql(), name_sql_));
    }
  });
  for (const auto& row : rows) {
    check_version(row.at(1));
    entries_[row[0]] = {parse_number<uint64_t>(row.at(2)).value_or(0), row.at(3)};
  }
}

void CheckpointTable::check_version(const std::string& version) const {
  if (parse_number<int>(version).value_or(INT32_MAX) > kVersion) {
    throw DeliveryError(
        "{} has format version {}, and this binwake reads up to {}: run a newer one", place(),
        version, kVersion);
  }
}

bool CheckpointTable::is_locked(Session& session) const {
  return session.query(fmt::format("SELECT IS_FREE_LOCK({})", lock_sql_)).at(0).at(0) == "0";
}

void CheckpointTable::explain_refusal(const std::function<void()>& call) const {
  if (const auto refusal = refusal_of(call)) {
    refuse(*refusal);
  }
}

void CheckpointTable::refuse(const Error& cause) const {
  throw DeliveryError(
      "cannot keep the position in {}: {}. The target has to be writable, and its user needs all "
      "privileges there; --state-database names another database",
      positions_.to_string(), cause.what());
}

void CheckpointTable::lock_name(Session& control) const {
  constexpr int kWaitSeconds = 5;
  if (control.query(fmt::format("SELECT GET_LOCK({}, {})", lock_sql_, kWaitSeconds)).at(0).at(0) !=
      "1") {
    throw Outage(
        "connection {} of the target already applies under the name {}. Stop that binwake apply, "
        "or wait for the DDL that it has left running, or for {} s if its machine has died; "
        "another source needs another --name",
        control.query(fmt::format("SELECT IS_USED_LOCK({})", lock_sql_)).at(0).at(0), options_.name,
        kDeadSessionTimeout.count());
  }
}

void CheckpointTable::create_tables(Session& control) const {
  const auto create = [&](const TableId& id, std::string_view columns) {
    if (!control.show_create(id)) {
      control.execute(fmt::format(
          "CREATE TABLE IF NOT EXISTS {} (name VARBINARY(255) NOT NULL, {}) ENGINE = InnoDB",
          id.to_sql(), columns));
    }
  };
  const auto create_all = [&] {
    if (!control.charset_of(options_.state_database)) {
      control.execute("CREATE DATABASE IF NOT EXISTS " + quote_name(options_.state_database));
    }
    create(positions_,
           "part VARBINARY(300) NOT NULL, version INT NOT NULL, revision BIGINT NOT NULL, "
           "value LONGBLOB NOT NULL, PRIMARY KEY (name, part)");
    create(history_,
           "number BIGINT NOT NULL, record LONGBLOB NOT NULL, PRIMARY KEY (name, number)");
  };
  try {
    explain_refusal(create_all);
  } catch (const TargetReadOnly& error) {
    // Do not retry: at a first start, the URL may be that of the wrong server.
    refuse(error);
  }
}

std::optional<std::string> CheckpointTable::find(const std::string& part) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(part);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.value);
}

std::vector<std::string> CheckpointTable::find_all(const std::string& prefix) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> values;
  for (auto each = entries_.lower_bound(prefix);
       each != entries_.end() && each->first.starts_with(prefix); ++each) {
    values.push_back(each->second.value);
  }
  return values;
}

void CheckpointTable::store(Session& session, const std::string& part, const std::string& value) {
  uint64_t revision = 0;
  {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[part];
    entry.value = value;
    revision = entry.revision++;
  }
  const std::string sql =
      revision == 0 ? fmt::format("INSERT INTO {} VALUES ({}, {}, {}, 1, {})", positions_.to_sql(),
                                  name_sql_, quote_string(part), kVersion, quote_string(value))
                    : fmt::format(
                          "UPDATE {} SET value = {}, version = {}, revision = revision + 1 "
                          "WHERE name = {} AND part = {} AND revision = {}",
                          positions_.to_sql(), quote_string(value), kVersion, name_sql_,
                          quote_string(part), revision);
  uint64_t rows = 0;
  const auto refusal = refusal_of([&] { rows = session.write(sql); });
  if (refusal && refusal->code() != kDuplicateEntry) {
    throw DeliveryError("cannot store {}: {}. Check the user's grants", place(), refusal->what());
  }
  if (rows != 1) {
    throw Outage("somebody else has changed {}", place());
  }
}

void CheckpointTable::erase(Session& session, const std::string& part) {
  session.write(fmt::format("DELETE FROM {} WHERE name = {} AND part = {}", positions_.to_sql(),
                            name_sql_, quote_string(part)));
}

std::map<std::string, std::string> CheckpointTable::read_parts(Session& session,
                                                               const std::string& prefix) const {
  std::map<std::string, std::string> parts;
  explain_refusal([&] {
    for (const auto& row : session.query(
             fmt::format("SELECT part, version, value FROM {} WHERE name = {} AND part LIKE {}",
                         positions_.to_sql(), name_sql_, quote_string(prefix + '%')))) {
      check_version(row.at(1));
      parts[row[0]] = row.at(2);
    }
  });
  return parts;
}

void CheckpointTable::read_history(Session& session,
                                   const std::function<void(std::string_view)>& consume) {
  history_size_ = 0;
  read_new_history(session, consume);
}

void CheckpointTable::read_new_history(Session& session,
                                       const std::function<void(std::string_view)>& consume) {
  constexpr size_t kRecordsPerRead = 200;
  Rows rows;
  do {
    rows = session.query(fmt::format(
        "SELECT number, record FROM {} WHERE name = {} AND number > {} ORDER BY number LIMIT {}",
        history_.to_sql(), name_sql_, history_size_, kRecordsPerRead));
    for (const auto& row : rows) {
      history_size_ = parse_number<uint64_t>(row.at(0)).value_or(UINT64_MAX);
      consume(row.at(1));
    }
  } while (rows.size() == kRecordsPerRead);
}

void CheckpointTable::read_stale_history(Session& session,
                                         const std::function<void(std::string_view)>& consume) {
  explain_refusal([&] {
    if (session.show_create(history_)) {
      read_history(session, consume);
    }
  });
  history_size_ = 0;
}

void CheckpointTable::append_history(Session& session, std::string_view record) {
  if (history_size_ == 0) {
    // Clear the history that remains after somebody deleted the position to start over.
    session.write(fmt::format("DELETE FROM {} WHERE name = {}", history_.to_sql(), name_sql_));
  }
  session.write(fmt::format("INSERT INTO {} VALUES ({}, {}, {})", history_.to_sql(), name_sql_,
                            ++history_size_, quote_string(record)));
}

std::string CheckpointTable::place() const {
  return fmt::format("the position of {} in {}", options_.name, positions_.to_string());
}

}  // namespace binwake::replica
