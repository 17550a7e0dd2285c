#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "destination/mysql/session.h"

namespace binwake::replica {

// The position and schema history of `apply`, stored in tables on the target. A write joins the
// transaction of the given session. Thread-safe.
class CheckpointTable {
 public:
  // Locks the name for as long as `control` lives, and reads the position. Writes nothing.
  CheckpointTable(const Options& options, Session& control);
  // For a process beside the one that holds the name. `find` then knows nothing.
  explicit CheckpointTable(const Options& options);

  bool exists(Session& session) const { return session.show_create(positions_).has_value(); }
  bool is_locked(Session& session) const;

  // Creates the database and the tables if they are missing. Call it before the first write.
  void create_tables(Session& control) const;

  [[nodiscard]] std::optional<std::string> find(const std::string& part) const;
  // The parts that start with `prefix`, as last read or written by this process.
  [[nodiscard]] std::vector<std::string> find_all(const std::string& prefix) const;
  void store(Session& session, const std::string& part, const std::string& value);
  void erase(Session& session, const std::string& part);
  // The values of the parts that start with `prefix`, as the target has them now.
  std::map<std::string, std::string> read_parts(Session& session, const std::string& prefix) const;

  void read_history(Session& session, const std::function<void(std::string_view)>& consume);
  void read_new_history(Session& session, const std::function<void(std::string_view)>& consume);
  // For the history that a deleted position has left behind. The next append still clears it.
  void read_stale_history(Session& session, const std::function<void(std::string_view)>& consume);
  void append_history(Session& session, std::string_view record);

  // For messages.
  [[nodiscard]] std::string place() const;

 private:
  struct Entry {
    uint64_t revision = 0;
    std::string value;
  };

  void lock_name(Session& control) const;
  void check_version(const std::string& version) const;
  void explain_refusal(const std::function<void()>& call) const;
  [[noreturn]] void refuse(const Error& cause) const;

  const Options& options_;
  std::string name_sql_;
  std::string lock_sql_;
  TableId positions_;
  TableId history_;
  uint64_t history_size_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // guarded by mutex_
};

// 16 hexadecimal digits, to replace a name that is too long for a lock or a part.
std::string short_digest(std::string_view text);

}  // namespace binwake::replica
