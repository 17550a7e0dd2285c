#include "source/stream/temporary_table_evidence.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "source/binlog/logged_table.h"
#include "source/binlog/row_decoder.h"
#include "source/ddl/parser.h"
#include "source/stream/definitions.h"

namespace binwake::stream {
namespace {

// Reads the log after an ambiguous statement, and follows the supposed temporary table through it.
class LaterLog {
 public:
  // Gets a statement, and what is left of it if the temporary table exists.
  using Visitor = std::function<void(const ddl::Statement& if_real, const ddl::Statement& if_hidden,
                                     const ddl::StatementContext&)>;

  LaterLog(const Context& context, const AmbiguousStatement& ambiguous)
      : context_(context), position_(ambiguous.end), known_(ambiguous.temporaries) {
    supposed_.add(ambiguous.logged.session.session, ambiguous.id);
  }

  ddl::Statement if_hidden(ddl::Statement statement, const ddl::StatementContext& session) {
    const auto is_supposed = [&](const TableId& id) { return supposed_.has(session.session, id); };
    shows_drop_ |= std::ranges::any_of(statement.temporary_tables_dropped, is_supposed);
    if (std::ranges::any_of(statement.temporary_tables_made, is_supposed)) {
      supposed_.clear();
    }
    statement.temporary_tables_made.clear();
    supposed_.follow(statement, session);
    return statement;
  }

  void read(
      const FilePosition& until, EventFilter filter, const Visitor& visit,
      const std::function<bool()>& is_done,
      const std::function<void(Transaction&)>& on_transaction = [](Transaction&) {}) {
    const auto follow = [&](Transaction& transaction, const Position& after) {
      if (transaction.follows_server_start) {
        supposed_.clear();
      }
      visit_statements(context_, transaction, known_, [&](const auto& each, const auto& session) {
        visit(each, if_hidden(each, session), session);
      });
      on_transaction(transaction);
      position_ = after.in_log;
    };
    if (position_ < until) {
      scan_log(context_, {position_}, {until}, std::move(filter), follow,
               [&] { return shows_drop_ || is_done(); });
    }
  }

  // The session has dropped the supposed table, so it did exist.
  [[nodiscard]] bool shows_drop() const { return shows_drop_; }
  [[nodiscard]] const FilePosition& position() const { return position_; }

 private:
  const Context& context_;
  FilePosition position_;
  ddl::TemporaryTables known_;
  ddl::TemporaryTables supposed_;
  bool shows_drop_ = false;
};

FilePosition read_log_end(const Context& context, LookupConnection& lookup) {
  FilePosition end;
  lookup.use([&](mysql::Connection& connection) {
    end = mysql::read_end_of_log(connection, context.server, false).in_log;
  });
  return end;
}

bool is_stripped(const ddl::Statement& if_hidden) {
  return std::holds_alternative<ddl::OtherStatement>(if_hidden.body);
}

// A definition's properties by name, which can be compared one at a time. Empty for no table.
using Properties = std::map<std::string, std::string>;

// The properties that every spelling of a definition agrees on.
Properties structure_of(const TablePtr& table) {
  if (!table) {
    return {};
  }
  Properties structure{{"key", table->key_is_primary ? fold_name(join(table->key, ",")) : ""}};
  for (const Column& column : table->columns) {
    const bool is_sized = column.type == ColumnType::kVarChar || column.type == ColumnType::kChar;
    structure["columns"] += quote_name(column.name);
    structure["type of " + fold_name(column.name)] =
        fmt::format("{} {} {} {}", static_cast<int>(column.type), column.is_unsigned,
                    column.nullable, is_sized ? column.length.value_or(1) : 0);
  }
  return structure;
}

Properties details_of(const TablePtr& table) {
  if (!table) {
    return {};
  }
  Properties details{{"charset", table->charset}, {"comment", table->comment.value_or("")}};
  for (const Column& column : table->columns) {
    const std::string name = fold_name(column.name);
    details["size of " + name] = fmt::format(
        "{} {}", is_integer(column.type) ? 0 : column.length.value_or(0), column.scale.value_or(0));
    details["text of " + name] = column.charset + ' ' + join(column.labels, ",");
    details["default of " + name] = column.default_text ? '=' + *column.default_text : "";
    details["comment of " + name] = column.comment.value_or("");
    details["use of " + name] = fmt::format("{} {}", column.invisible, column.set_by_server);
  }
  for (const Index& index : table->indexes.value_or(std::vector<Index>())) {
    details["index " + fold_name(index.name)] =
        fmt::format("{} {}", index.is_unique, fold_name(join(index.columns, ",")));
  }
  return details;
}

// Whether the server agrees with `first` on any property in which `second` differs.
bool favors(Properties server, Properties first, Properties second) {
  Properties all = first;
  all.insert(second.begin(), second.end());
  return std::ranges::any_of(all, [&](const auto& each) {
    return first[each.first] != second[each.first] && first[each.first] == server[each.first];
  });
}

// Keeps two catalogs of the tables involved: one for each meaning of the statement.
class DefinitionJudge {
 public:
  DefinitionJudge(const Context& context, LookupConnection& connection, const ddl::Catalog& catalog,
                  const AmbiguousStatement& ambiguous)
      : context_(context), connection_(connection), id_(ambiguous.id), log_(context, ambiguous) {
    const LoggedStatement& logged = ambiguous.logged;
    std::vector<TableId> ids = logged.statement.defined_tables();
    ids.push_back(id_);
    for (const TableId& id : ids) {
      involved_.insert(id);
      if (const TablePtr table = catalog.find(id)) {
        if_real_.adopt(*table);
        if_hidden_.adopt(*table);
      }
    }
    follow(logged.statement, log_.if_hidden(logged.statement, logged.session), logged.session);
    has_converged_ = false;
    if (const auto* alter = std::get_if<ddl::AlterTable>(&logged.statement.body)) {
      options_ = alter->new_id ? Properties() : alter->elements.options;
    }
  }

  Verdict ask_server() {
    bool is_real = false;
    bool is_temporary = false;
    bool lacks_detail = false;
    for (const TableId& id : involved_) {
      const std::optional<ServerTable> server = read_table(id);
      if (!server || if_real_.unknown_tables().contains(id)) {
        continue;
      }
      const TablePtr real = if_real_.find(id);
      const TablePtr hidden = if_hidden_.find(id);
      const Properties structure = structure_of(server->table);
      const Properties details = details_of(server->table);
      if (if_hidden_.unknown_tables().contains(id)) {
        // A copy of the temporary table, which may have any definition.
        is_temporary |=
            real && server->table && structure != structure_of(real) && is_as_known(id_);
      } else if (!real != !hidden) {
        (!real == !server->table ? is_real : is_temporary) = true;
      } else if (server->table) {
        is_real |= favors(structure, structure_of(real), structure_of(hidden)) ||
                   favors(details, details_of(real), details_of(hidden));
        is_temporary |= favors(structure, structure_of(hidden), structure_of(real));
        lacks_detail |= favors(details, details_of(hidden), details_of(real)) ||
                        (id == id_ && lacks_option(server->options));
      }
    }
    if (is_real != is_temporary) {
      return is_real ? Verdict::kReal : Verdict::kTemporary;
    }
    return lacks_detail && !is_real ? Verdict::kNoEffect : Verdict::kUnknown;
  }

  // The server's answer counts only if no DDL on these tables was logged while it was asked.
  Verdict ask_log_and_server() {
    constexpr int kAttemptsMax = 5;
    std::optional<Verdict> answer;
    for (int attempt = 0; attempt < kAttemptsMax; ++attempt) {
      const uint64_t before = statements_;
      log_.read(read_log_end(context_, connection_), {},
                std::bind_front(&DefinitionJudge::follow, this),
                [&] { return verdict_ || has_converged_; });
      if (verdict_ || has_converged_) {
        return verdict_.value_or(Verdict::kUnknown);
      }
      if (log_.shows_drop()) {
        return Verdict::kTemporary;
      }
      if (answer && statements_ == before) {
        return *answer;
      }
      answer = ask_server();
    }
    return Verdict::kUnknown;
  }

 private:
  struct ServerTable {
    // Null if there is no such table.
    TablePtr table;
    Properties options;
  };

  void follow(const ddl::Statement& if_real, const ddl::Statement& if_hidden,
              const ddl::StatementContext& session) {
    const auto* alter = std::get_if<ddl::AlterTable>(&if_real.body);
    const auto* database = std::get_if<ddl::DatabaseStatement>(&if_real.body);
    std::vector<TableId> ids = if_real.defined_tables();
    if (alter != nullptr) {
      ids.push_back(alter->id);
    }
    const bool is_involved = std::ranges::any_of(involved_, [&](const TableId& id) {
      return std::ranges::count(ids, id) > 0 ||
             (database != nullptr && database->name == id.database);
    });
    if (!is_involved) {
      return;
    }
    involved_.insert(ids.begin(), ids.end());
    if (alter == nullptr || alter->new_id || !alter->elements.options.empty()) {
      options_.clear();
    }
    const bool fits_real = if_real_.apply(if_real, session).lost_tables.empty();
    const bool fits_hidden = if_hidden_.apply(if_hidden, session).lost_tables.empty();
    // The server has accepted the statement, so it rules out a definition that it does not fit.
    if (alter != nullptr && !is_stripped(if_hidden) && fits_real != fits_hidden) {
      verdict_ = fits_real ? Verdict::kReal : Verdict::kTemporary;
    }
    has_converged_ = alter == nullptr && if_real.body.index() == if_hidden.body.index() &&
                     std::ranges::all_of(involved_, [&](const TableId& id) {
                       const TablePtr real = if_real_.find(id);
                       const TablePtr hidden = if_hidden_.find(id);
                       return real && hidden ? *real == *hidden : real == hidden;
                     });
    ++statements_;
  }

  // Absent if the server's answer is no evidence.
  std::optional<ServerTable> read_table(const TableId& id) {
    std::optional<ServerTable> found;
    connection_.use([&](mysql::Connection& connection) {
      try {
        if (const auto sql = read_create_table(context_, connection, id)) {
          auto table = std::make_shared<const Table>(parse_create_table(context_, id, *sql));
          const ddl::Statement parsed =
              ddl::parse_statement(*sql, context_.statement_context(id.database));
          found = {std::move(table), std::get<ddl::CreateTable>(parsed.body).elements.options};
        } else if (context_.options.selection.has_table(id)) {
          found = ServerTable();  // any other table may only be hidden from this user
        }
      } catch (const TransientError&) {
        throw;
      } catch (const Error&) {
        return;
      }
    });
    return found;
  }

  bool is_as_known(const TableId& id) {
    const std::optional<ServerTable> server = read_table(id);
    return server && structure_of(server->table) == structure_of(if_hidden_.find(id));
  }

  // Looks only at the options that the server prints as they were set.
  [[nodiscard]] bool lacks_option(Properties printed) const {
    static const Pattern kept("ENGINE|ROW_FORMAT|KEY_BLOCK_SIZE|M.._ROWS|STATS_.*");
    static const Pattern respelled("DEFAULT|0.*|\\d{10,}|HEAP|MERGE|INNOBASE|MARIA");
    return std::ranges::any_of(options_, [&](const auto& option) {
      const auto& [name, value] = option;
      return kept.matches(name) && !respelled.matches(value) && printed[name] != value;
    });
  }

  const Context& context_;
  LookupConnection& connection_;
  TableId id_;
  LaterLog log_;
  std::set<TableId> involved_;
  ddl::Catalog if_real_;
  ddl::Catalog if_hidden_;
  // The table options that the statement sets, until a later statement may have changed them.
  Properties options_;
  uint64_t statements_ = 0;
  std::optional<Verdict> verdict_;
  // The tables have been dropped or replaced, so the server cannot tell the two meanings apart.
  bool has_converged_ = false;
};

// Counts the rows that the log puts in a table after a TRUNCATE, and follows the table's renames.
class RowLedger {
 public:
  RowLedger(const Context& context, const AmbiguousStatement& ambiguous)
      : context_(context), id_(ambiguous.id), log_(context, ambiguous) {}

  // Without `is_committed`, a reader may not see these changes yet, so only inserts count.
  void read(const FilePosition& until, bool is_committed) {
    is_committed_ = is_committed;
    for (TableId filtered; filtered != id_ && !has_ended();) {
      filtered = id_;
      const auto is_wanted = [&](const TableId& id) { return is_same_name(id, filtered); };
      log_.read(
          until, {is_wanted}, std::bind_front(&RowLedger::follow, this),
          [&] { return has_ended() || filtered != id_; }, std::bind_front(&RowLedger::count, this));
    }
  }

  [[nodiscard]] const TableId& id() const { return id_; }
  [[nodiscard]] int64_t rows() const { return rows_; }
  [[nodiscard]] const FilePosition& position() const { return log_.position(); }
  [[nodiscard]] bool changes_older_row() const { return changes_older_row_; }
  [[nodiscard]] bool shows_drop() const { return log_.shows_drop(); }
  [[nodiscard]] bool has_ended() const { return is_lost_ || shows_drop(); }

 private:
  [[nodiscard]] bool is_same_name(const TableId& a, const TableId& b) const {
    return context_.server.folds_table_names ? fold_name(a.to_sql()) == fold_name(b.to_sql())
                                             : a == b;
  }

  void follow(const ddl::Statement& if_real, const ddl::Statement& if_hidden,
              const ddl::StatementContext& /*session*/) {
    const auto* truncate = std::get_if<ddl::TruncateTable>(&if_real.body);
    if (truncate != nullptr && truncate->id == id_) {
      is_lost_ |= !is_stripped(if_hidden);
      rows_ = is_committed_ ? 0 : rows_;
    } else if (const auto* alter = std::get_if<ddl::AlterTable>(&if_real.body)) {
      is_lost_ |= std::ranges::count(alter->loses_rows, id_) > 0;
    } else if (if_real.renames().empty()) {
      // DML that was logged as a statement may reach the table through a trigger.
      is_lost_ |= std::holds_alternative<ddl::RowStatement>(if_hidden.body) ||
                  std::ranges::count(if_real.defined_tables(), id_) > 0;
    }
    for (const auto& [from, to] : if_real.renames()) {
      is_lost_ |= from == id_ && !is_committed_;
      id_ = from == id_ ? to : id_;
    }
  }

  void count(Transaction& transaction) {
    const bool is_visible = is_committed_ && transaction.kind == Transaction::Kind::kCommitted;
    const auto count_row = [&](const RowChange& change) {
      changes_older_row_ |= change.operation != Operation::kCreate && rows_ == 0;
      rows_ += change.operation == Operation::kCreate ? 1 : 0;
      rows_ -= change.operation == Operation::kDelete && is_visible ? 1 : 0;
    };
    std::optional<binlog::RowDecoder> decoder;
    transaction.events.replay([&](const binlog::Event& event) {
      try {
        if (event.type == binlog::EventType::kTableMap) {
          const auto map = binlog::TableMap::parse(event.body, true);
          decoder.emplace(map, std::make_shared<const Table>(binlog::logged_table(map)));
        } else if (binlog::is_rows_event(event.type) && decoder && !is_lost_) {
          decoder->decode(binlog::RowsEvent::parse(event), scratch_, count_row);
        }
      } catch (const Error&) {
        is_lost_ = true;
      }
    });
  }

  const Context& context_;
  TableId id_;
  LaterLog log_;
  RowScratch scratch_;
  int64_t rows_ = 0;
  bool is_committed_ = true;
  bool changes_older_row_ = false;
  // A statement has replaced the table, or has changed its rows without row events.
  bool is_lost_ = false;
};

}  // namespace

Verdict judge_by_definitions(const Context& context, LookupConnection& connection,
                             const ddl::Catalog& catalog, const AmbiguousStatement& ambiguous) {
  if (!catalog.find(ambiguous.id)) {
    return Verdict::kUnknown;
  }
  DefinitionJudge judge(context, connection, catalog, ambiguous);
  // Every RENAME TABLE on MariaDB is ambiguous, and nearly none should wait for a read of the log.
  const bool is_rename = std::holds_alternative<ddl::RenameTables>(ambiguous.logged.statement.body);
  return is_rename && judge.ask_server() == Verdict::kReal ? Verdict::kReal
                                                           : judge.ask_log_and_server();
}

TruncateVerdict judge_truncate(const Context& context, LookupConnection& connection,
                               const ddl::Catalog& catalog, const AmbiguousStatement& ambiguous) {
  // Leaves room for the rows that are inserted meanwhile, and bounds the time of the count.
  constexpr int64_t kExtraRowsMax = 1'000'000;
  FilePosition committed;
  connection.use([&](mysql::Connection& each) { committed = read_committed_position(each); });
  RowLedger ledger(context, ambiguous);
  ledger.read(committed, true);
  int64_t count = 0;
  if (!ledger.has_ended()) {
    const std::string sql = fmt::format("SELECT COUNT(*) FROM (SELECT 1 FROM {} LIMIT {}) t",
                                        ledger.id().to_sql(), ledger.rows() + kExtraRowsMax);
    connection.use([&](mysql::Connection& each) {
      try {
        count = parse_number<int64_t>(each.query(sql).at(0).at(0)).value_or(0);
      } catch (const mysql::Refusal&) {
        return;  // the table is gone, or is not this user's to read
      }
    });
    ledger.read(read_log_end(context, connection), false);
  }
  // The ledger has counted the wrong table if it has followed a rename of the temporary table.
  if (ledger.shows_drop() ||
      (ledger.id() != ambiguous.id &&
       judge_by_definitions(context, connection, catalog, ambiguous) == Verdict::kTemporary)) {
    return {Verdict::kTemporary};
  }
  if (ledger.changes_older_row() || (!ledger.has_ended() && count > ledger.rows())) {
    return {Verdict::kProbablyTemporary};
  }
  return {Verdict::kReal, std::min(committed, ledger.position())};
}

}  // namespace binwake::stream
