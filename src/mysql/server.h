#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/position.h"
#include "mysql/connection.h"

namespace binwake::mysql {

// A server's identity, and the settings that matter to a reader of its log.
struct Server {
  std::string version;
  // 80402 for 8.4.2.
  uint32_t version_number = 0;
  std::string uuid;
  uint32_t id = 0;

  bool has_binlog = false;
  bool has_gtids = false;
  bool folds_table_names = false;
  std::string binlog_format;
  std::string row_image;
  std::string charset;
  std::string collation;

  static Server read(Connection& connection);
};

// Just after the last transaction in the log.
Position read_end_of_log(Connection& connection, const Server& server);

struct LogFile {
  std::string name;
  uint64_t size = 0;
};

// Oldest first.
std::vector<LogFile> read_log_files(Connection& connection);
GtidSet read_purged_gtids(Connection& connection);
// The account that the session has, as GRANT names it.
std::string read_account(Connection& connection);

}  // namespace binwake::mysql
