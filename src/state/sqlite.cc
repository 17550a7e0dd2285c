#include "state/sqlite.h"

#include <sqlite3.h>

#include <optional>

namespace binwake::state {
namespace {

int bind(sqlite3_stmt* statement, int place, const Sqlite::Argument& argument) {
  if (const auto* text = std::get_if<std::string_view>(&argument)) {
    return sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(), text->size(),
                               nullptr, SQLITE_UTF8);
  }
  const auto* number = std::get_if<int64_t>(&argument);
  return number == nullptr ? sqlite3_bind_null(statement, place)
                           : sqlite3_bind_int64(statement, place, *number);
}

}  // namespace

std::string_view Sqlite::Row::text(int column) const {
  const auto* text = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {text, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

int64_t Sqlite::Row::number(int column) const {
  return sqlite3_column_int64(statement_, column);
}

bool Sqlite::Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

Sqlite::Sqlite(std::string path, std::string if_damaged)
    : path_(std::move(path)),
      if_damaged_(std::move(if_damaged)),
      database_(nullptr, sqlite3_close) {
  constexpr int kBusyMillis = 10'000;
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  database_.reset(opened);
  if (result != SQLITE_OK) {
    fail();
  }
  sqlite3_busy_timeout(opened, kBusyMillis);
}

void Sqlite::run(std::string_view sql, std::initializer_list<Argument> arguments,
                 const Consumer& consume) {
  run(prepare(sql), arguments, consume);
}

Sqlite::Statement Sqlite::prepare(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                         nullptr) != SQLITE_OK) {
    fail();
  }
  return {statement, sqlite3_finalize};
}

void Sqlite::run(const Statement& prepared, std::initializer_list<Argument> arguments,
                 const Consumer& consume) {
  sqlite3_stmt* statement = prepared.get();
  sqlite3_reset(statement);
  int place = 0;
  for (const Argument& argument : arguments) {
    // A failed bind would otherwise leave the parameter NULL.
    if (bind(statement, ++place, argument) != SQLITE_OK) {
      fail();
    }
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    if (consume) {
      consume(Row(statement));
    }
  }
  if (result != SQLITE_DONE) {
    fail();
  }
}

int64_t Sqlite::number(std::string_view sql, std::initializer_list<Argument> arguments) {
  std::optional<int64_t> first;
  run(sql, arguments, [&](const Row& row) { first = first.value_or(row.number(0)); });
  return first.value_or(0);
}

void Sqlite::transact(const std::function<void()>& work) {
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // A later write must not join a transaction that will never commit.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Sqlite::require_version(int version, std::initializer_list<std::string_view> tables) {
  const int64_t found = number("PRAGMA user_version");
  if (found > version) {
    throw DeliveryError(
        "{} has format version {}, and this binwake reads up to {}: run a newer one", path_, found,
        version);
  }
  if (found == 0) {
    transact([&] {
      for (const std::string_view table : tables) {
        run(fmt::format("CREATE TABLE IF NOT EXISTS {}", table));
      }
      run(fmt::format("PRAGMA user_version = {}", version));
    });
  }
}

void Sqlite::fail() {
  const int code = sqlite3_errcode(database_.get());
  const bool is_damage = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  const std::string next_step = code == SQLITE_BUSY
                                    ? "Close the other program that has it open"
                                    : "Check that its disk has room and can be written";
  throw SqliteFailure(
      fmt::format("cannot use the state in {}: {}. {}", path_.empty() ? "TMPDIR" : path_,
                  sqlite3_errmsg(database_.get()), is_damage ? if_damaged_ : next_step),
      is_damage);
}

std::string_view library_version() {
  return sqlite3_libversion();
}

}  // namespace binwake::state
