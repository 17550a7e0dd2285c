#include <algorithm>
#include <map>

#include "base/text.h"
#include "destination/mysql/mysql_target.h"
#include "destination/verify/reader.h"
#include "state/stored_history.h"
#include "state/stored_state.h"

namespace binwake::replica {
namespace {

using verify::kSource;
using verify::kTarget;

// A row of SHOW REPLICA STATUS, keyed by the modern column names.
using Channel = std::map<std::string, std::string>;

// Absent if this user lacks the privilege.
std::optional<std::vector<Channel>> read_channels(mysql::Connection& target,
                                                  const mysql::Server& server) {
  constexpr uint32_t kRenamedIn = 80022;
  constexpr std::string_view kOldWord = "Master";
  const char* sql =
      server.version_number >= kRenamedIn ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
  sql = server.is_mariadb ? "SHOW ALL SLAVES STATUS" : sql;
  std::vector<Channel> channels;
  try {
    std::vector<std::string> names = target.column_names(sql);
    for (std::string& name : names) {
      if (const size_t at = name.find(kOldWord); at != std::string::npos) {
        name.replace(at, kOldWord.size(), "Source");
      }
    }
    for (const auto& row : target.query(sql)) {
      Channel& channel = channels.emplace_back();
      for (size_t i = 0; i < names.size(); ++i) {
        channel[names[i]] = row.at(i);
      }
    }
  } catch (const mysql::Refusal& refusal) {
    if (!refusal.is_denial()) {
      throw;
    }
    return std::nullopt;
  }
  return channels;
}

// Absent unless the target replicates directly from the source.
std::optional<FilePosition> read_applied_position(mysql::Connection& target,
                                                  const verify::PerSide<mysql::Server>& servers) {
  auto channels = read_channels(target, servers[kTarget]).value_or(std::vector<Channel>());
  for (Channel& channel : channels) {
    if (channel[servers[kSource].is_mariadb ? "Source_Server_Id" : "Source_UUID"] ==
        servers[kSource].uuid) {
      return FilePosition{channel["Relay_Source_Log_File"],
                          parse_number<uint64_t>(channel["Exec_Source_Log_Pos"]).value_or(0)};
    }
  }
  return std::nullopt;
}

GtidSet read_applied_gtids(mysql::Connection& target) {
  const auto rows = target.query(target.is_mariadb() ? "SELECT @@global.gtid_slave_pos"
                                                     : "SELECT @@global.gtid_executed");
  return GtidSet::parse(rows.at(0).at(0)).value_or(GtidSet());
}

std::unique_ptr<verify::TableReader> open_side(mysql::Connection& connection,
                                               const verify::Plan& plan, verify::Side side) {
  if (plan.has_hashed_column()) {
    return std::make_unique<verify::MysqlRowReader>(connection, plan, side);
  }
  return std::make_unique<verify::MysqlChecksumReader>(connection, plan, side);
}

class MysqlReader : public verify::Reader {
 public:
  MysqlReader(const Options& options, const std::stop_token& stop)
      : session_(options.target, stop), positions_{options.state_database, "apply_positions"} {}

  verify::TableList list_tables() override { return session_.list_tables(); }

  std::optional<verify::Definition> read_definition(const TableId& id) override {
    return verify::Definition::read(session_.connection, id);
  }

  std::unique_ptr<verify::TableReader> open_table(const verify::Plan& plan) override {
    return open_side(session_.connection, plan, kTarget);
  }

  std::unique_ptr<verify::TableReader> open_source_table(verify::MysqlSession& source,
                                                         const verify::Plan& plan) override {
    return open_side(source.connection, plan, kSource);
  }

  // Only an `apply` that reads directly from a server stores a position in that server's log.
  std::optional<Offset> read_checkpoint(const std::string& name) override {
    try {
      const auto rows = session_.connection.query(
          fmt::format("SELECT value, version FROM {} WHERE name = {} AND part = 'offset'",
                      positions_.to_sql(), quote_string(name)));
      if (!rows.empty() && rows[0].at(1) != "1") {
        throw Error(
            "the position of {} in {} has format version {}, and this binwake reads up to 1: run a "
            "newer one",
            name, positions_.to_string(), rows[0].at(1));
      }
      return rows.empty() ? std::nullopt : std::optional(state::read_offset(rows[0].at(0)));
    } catch (const mysql::Refusal& refusal) {
      if (refusal.is_missing_table() || refusal.is_denial()) {
        return std::nullopt;
      }
      throw;
    }
  }

  MaskedColumns read_masked_columns() override {
    MaskedColumns all;
    for (auto& [name, columns] : read_masks_by_apply()) {
      all.merge(columns);
    }
    return all;
  }

  std::map<std::string, CaptureNote> read_hashing_applies(
      const std::set<TableId>& tables) override {
    const auto is_hashed = [&](const auto& column) {
      return column.second == MaskMethod::kHash && tables.contains(column.first.table);
    };
    std::map<std::string, CaptureNote> notes;
    for (const auto& [name, columns] : read_masks_by_apply()) {
      if (auto note =
              std::ranges::any_of(columns, is_hashed) ? read_capture_note(name) : std::nullopt) {
        notes[name] = std::move(*note);
      }
    }
    return notes;
  }

  [[nodiscard]] std::string checkpoint_place() const override { return positions_.to_string(); }

  std::optional<verify::ReplicaPosition> find_replication(const mysql::Server& source,
                                                          const Position& source_end) override {
    mysql::Connection& target = session_.connection;
    const verify::PerSide<mysql::Server> servers = {source, session_.server};
    const bool is_direct = read_applied_position(target, servers).has_value();
    // A server loaded from a dump has the source's GTIDs too, but does not replicate.
    const auto channels = read_channels(target, servers[kTarget]);
    const bool may_replicate = !channels || !channels->empty();
    const bool shares_gtids = source_end.gtids && may_replicate &&
                              verify::overlap(*source_end.gtids, read_applied_gtids(target));
    if (!is_direct && !shares_gtids) {
      return std::nullopt;
    }
    const auto has_passed = [&target, servers](const Position& watermark) {
      if (watermark.gtids && read_applied_gtids(target).contains(*watermark.gtids)) {
        return true;
      }
      return read_applied_position(target, servers) >= watermark.in_log;
    };
    return verify::ReplicaPosition{"its replication status", has_passed};
  }

  [[nodiscard]] TableId as_stored(TableId id) const override {
    return session_.server.folds_table_names ? TableId{fold_name(id.database), fold_name(id.name)}
                                             : std::move(id);
  }

  bool is_same_server(verify::MysqlSession& source) override {
    constexpr std::string_view kIdentity = "SELECT @@hostname, @@port, @@datadir, @@server_id";
    return source.server.uuid == session_.server.uuid &&
           source.connection.query(kIdentity) == session_.connection.query(kIdentity);
  }

 private:
  std::map<std::string, MaskedColumns> read_masks_by_apply() {
    std::map<std::string, MaskedColumns> all;
    try {
      for (const auto& row :
           session_.connection.query(fmt::format("SELECT name, value FROM {} WHERE part = '{}'",
                                                 positions_.to_sql(), kMaskedColumnsPart))) {
        all[row.at(0)] = replica::read_masked_columns(row.at(1));
      }
    } catch (const mysql::Refusal& refusal) {
      if (!refusal.is_missing_table() && !refusal.is_denial()) {
        throw;
      }
    }
    return all;
  }

  // Absent for an apply from topics, which keeps no history.
  std::optional<CaptureNote> read_capture_note(const std::string& name) {
    const TableId history{positions_.database, "apply_history"};
    try {
      for (const auto& row : session_.connection.query(
               fmt::format("SELECT record FROM {} WHERE name = {} AND INSTR(record, 'salt_check') "
                           "> 0 ORDER BY number DESC",
                           history.to_sql(), quote_string(name)))) {
        const auto note = state::read_column_note(row.at(0), std::string(kHistoryName));
        if (note && std::holds_alternative<CaptureNote>(*note)) {
          return std::get<CaptureNote>(*note);
        }
      }
    } catch (const mysql::Refusal& refusal) {
      if (refusal.is_denial()) {
        throw Error("cannot check the salt. Grant the target's user SELECT on {}",
                    history.to_string());
      }
      if (!refusal.is_missing_table()) {
        throw;
      }
    }
    return std::nullopt;
  }

  verify::MysqlSession session_;
  TableId positions_;
};

}  // namespace

std::unique_ptr<verify::Reader> MysqlTarget::open_reader(const std::stop_token& stop) {
  return std::make_unique<MysqlReader>(options_, stop);
}

}  // namespace binwake::replica
