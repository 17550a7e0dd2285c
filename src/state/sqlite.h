#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace binwake::state {

class SqliteFailure : public DeliveryError {
 public:
  SqliteFailure(const std::string& message, bool is_damage)
      : DeliveryError("{}", message), is_damage_(is_damage) {}

  // True for a corrupt file, and false for a file that cannot be written now.
  [[nodiscard]] bool is_damage() const { return is_damage_; }

 private:
  bool is_damage_;
};

// One connection to a SQLite file. Methods throw SqliteFailure.
class Sqlite {
 public:
  using Argument = std::variant<std::nullptr_t, int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] std::string_view text(int column) const;
    [[nodiscard]] int64_t number(int column) const;
    [[nodiscard]] bool is_null(int column) const;

   private:
    sqlite3_stmt* statement_;
  };
  using Consumer = std::function<void(const Row&)>;
  // It must not outlive its connection.
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  static constexpr const char* kInMemory = ":memory:";
  // A nameless database that spills to TMPDIR as it grows.
  static constexpr const char* kTemporary = "";

  // `if_damaged` is the advice in the error for a corrupt file.
  Sqlite(std::string path, std::string if_damaged);

  void run(std::string_view sql, std::initializer_list<Argument> arguments = {},
           const Consumer& consume = {});
  // For a statement that runs many times.
  Statement prepare(std::string_view sql);
  void run(const Statement& prepared, std::initializer_list<Argument> arguments,
           const Consumer& consume = {});
  // The first column of the first row. 0 for none.
  int64_t number(std::string_view sql, std::initializer_list<Argument> arguments = {});
  void transact(const std::function<void()>& work);
  // Creates the tables in an empty file, and refuses a file of a later version.
  void require_version(int version, std::initializer_list<std::string_view> tables);

 private:
  [[noreturn]] void fail();

  std::string path_;
  std::string if_damaged_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

// The version of the loaded SQLite library.
std::string_view library_version();

}  // namespace binwake::state
