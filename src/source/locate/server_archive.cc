#include "source/locate/server_archive.h"

#include "net/mysql/binlog_stream.h"
#include "source/binlog/event.h"

namespace binwake::locate {
namespace {

// Read-ahead is wasted when reading stops early, so limit it. In a large file, speed matters more.
constexpr int kHeadReadAheadBytes = 8 << 10;
constexpr int kSmallScanBytes = 128 << 10;
constexpr uint64_t kSmallFileBytes = 16 << 20;

}  // namespace

ServerArchive::ServerArchive(const stream::Context& context) : context_(context) {
  if (!context.server.has_binlog) {
    throw Error("MySQL at {} keeps no binary log. Start it with --log-bin",
                context.options.endpoint.address());
  }
  try {
    mysql::Connection connection = context.connect();
    files_ = mysql::read_log_files(connection);
  } catch (const mysql::Refusal& refusal) {
    explain(refusal);
  }
}

void ServerArchive::read(size_t file, Extent extent, const Visitor& visit) {
  const FilePosition start{files_.at(file).name, kFirstEventOffset};
  mysql::Connection connection = context_.connect();
  if (extent == Extent::kFirstEvents || files_[file].size < kSmallFileBytes) {
    connection.limit_read_ahead(extent == Extent::kFirstEvents ? kHeadReadAheadBytes
                                                               : kSmallScanBytes);
  }
  binlog::EventParser parser;
  binlog::LogTracker tracker(start);
  try {
    mysql::request_dump(connection, {.start = start, .is_mariadb = context_.server.is_mariadb});
    for (auto bytes = mysql::read_event(connection); !bytes.empty();
         bytes = mysql::read_event(connection)) {
      binlog::Event event = parser.parse(bytes);
      tracker.place(event);
      if (!visit(event, tracker.position())) {
        return;
      }
    }
  } catch (const mysql::Refusal& refusal) {
    explain(refusal);
  } catch (const Error& error) {
    throw Error("cannot go past {}: {}", tracker.position().to_string(), error.message());
  }
}

std::optional<Position> ServerArchive::end() {
  mysql::Connection connection = context_.connect();
  Position end = mysql::read_end_of_log(connection, context_.server);
  end.epoch_seconds = context_.clock.epoch_nanos() / 1'000'000'000;
  files_ = mysql::read_log_files(connection);
  return end;
}

void ServerArchive::explain(const mysql::Refusal& refusal) const {
  if (!refusal.is_denial()) {
    throw mysql::Refusal(refusal);
  }
  mysql::Connection connection = context_.connect();
  throw Error(
      "user {} may not read the binlog: run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
      "{}",
      context_.options.endpoint.user, mysql::read_account(connection));
}

}  // namespace binwake::locate
