#include "destination/mysql/ddl_runner.h"

#include "base/text.h"
#include "base/unicode.h"
#include "destination/mysql/ddl_text.h"
#include "source/ddl/parser.h"

namespace binwake::replica {
namespace {

const std::string kPart = "ddl";

// Removes the AUTO_INCREMENT counter, which a server restart may change.
std::string without_counter(std::string definition) {
  constexpr std::string_view kCounter = " AUTO_INCREMENT=";
  const size_t begin = definition.find(kCounter, definition.rfind("\n)"));
  if (begin != std::string::npos) {
    definition.erase(begin, definition.find(' ', begin + 1) - begin);
  }
  return definition;
}

std::string mode_of(const SchemaStep& step, const ddl::Dialect& dialect,
                    const mysql::Server& server) {
  constexpr uint64_t kPipesAsConcat = 0x2;
  constexpr uint64_t kNoAutoValueOnZero = 0x80000;
  constexpr uint64_t kTruncatesFractions = uint64_t{1} << 32;
  const uint64_t bits = step.session != nullptr ? step.session->sql_mode : 0;
  // Use non-strict mode: the source has accepted the statement, and strict mode could only reject
  // more.
  std::string mode = "ALLOW_INVALID_DATES";
  mode += dialect.ansi_quotes ? ",ANSI_QUOTES" : "";
  mode += dialect.backslash_escapes ? "" : ",NO_BACKSLASH_ESCAPES";
  mode += dialect.real_is_float ? ",REAL_AS_FLOAT" : "";
  mode += (bits & kPipesAsConcat) != 0 ? ",PIPES_AS_CONCAT" : "";
  mode += (bits & kNoAutoValueOnZero) != 0 ? ",NO_AUTO_VALUE_ON_ZERO" : "";
  if ((bits & kTruncatesFractions) != 0 && !server.is_mariadb && server.version_number >= 80000) {
    mode += ",TIME_TRUNCATE_FRACTIONAL";
  }
  return mode;
}

// Whether explicit_defaults_for_timestamp decides which values the statement's columns take.
bool depends_on_timestamp_mode(const std::string& sql, const ddl::Dialect& dialect) {
  const ddl::Statement statement = ddl::parse_statement(sql, {.dialect = dialect});
  const auto may_be_null = [](const ddl::ColumnDefinition& each) {
    return each.column.type == ColumnType::kTimestamp && !each.states_nullability;
  };
  if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
    return std::ranges::any_of(alter->edits, [&](const ddl::ColumnEdit& edit) {
      const Column& column = edit.definition.column;
      const bool fills_rows =
          column.type == ColumnType::kTimestamp && !column.nullable && !column.has_default;
      return may_be_null(edit.definition) || fills_rows;
    });
  }
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  return create != nullptr && std::ranges::any_of(create->columns, may_be_null);
}

}  // namespace

bool DdlRunner::has_run(const SchemaStep& step, const std::vector<TableId>& tables) {
  const std::string marker = checkpoints_.find(kPart).value_or("");
  const std::string head = step.statement + ' ';
  const size_t line_end = marker.find('\n');
  if (!marker.starts_with(head) || line_end == std::string::npos) {
    return false;
  }
  const auto number = parse_number<size_t>(marker.substr(head.size(), line_end - head.size()));
  if (number != step.number) {
    return number > step.number;
  }
  const std::string before = marker.substr(line_end + 1);
  return !before.empty() && before != definitions_of(tables);
}

bool DdlRunner::was_begun(const SchemaStep& step) {
  const std::string marker = checkpoints_.find(kPart).value_or("");
  const std::string head = fmt::format("{} {}\n", step.statement, step.number);
  return marker.starts_with(head) && marker.size() > head.size();
}

void DdlRunner::run_once(const SchemaStep& step, const std::string& sql,
                         const std::vector<TableId>& tables, const ddl::Dialect& dialect) {
  store_marker(step, definitions_of(tables));
  try {
    run(step, sql, dialect);
  } catch (const Outage&) {
    throw;
  } catch (const DeliveryError&) {
    // Clear the stored definitions, so that an operator's manual change is not mistaken for this
    // statement.
    store_marker(step, "");
    throw;
  }
}

void DdlRunner::run(const SchemaStep& step, const std::string& sql, const ddl::Dialect& dialect) {
  if (!step.is_description) {
    log_.info("applying the DDL at {}: {}", step.place, shown_ddl(sql));
  }
  const auto refusal = refusal_of([&] {
    enter_session(step, sql, dialect);
    control_.execute(sql);
  });
  control_.restore_mode();
  control_.execute("SET timestamp = DEFAULT, time_zone = '+00:00'");
  if (refusal) {
    throw DeliveryError("the target refuses {}: {}. Fix that and start again, or {}",
                        shown_ddl(sql), refusal->what(),
                        step.is_description
                            ? "create it there yourself"
                            : "make the change there yourself and give --skip-ddl " + step.place);
  }
}

void DdlRunner::enter_session(const SchemaStep& step, const std::string& sql,
                              const ddl::Dialect& dialect) {
  const StatementSession* session = step.session;
  // A new column's default of CURRENT_TIMESTAMP must use the source's time.
  const int64_t micros = session != nullptr ? session->start_epoch_micros : step.epoch_micros;
  if (micros > 0 && !step.is_description) {
    control_.execute(fmt::format("SET timestamp = {}.{:06}", micros / kMicrosPerSecond,
                                 micros % kMicrosPerSecond));
  }
  if (session != nullptr && !session->time_zone.empty()) {
    control_.execute("SET time_zone = " + quote_string(session->time_zone));
  }
  constexpr uint32_t kMariaDbSetsItSince = 101000;
  const mysql::Server& server = control_.server();
  if (!server.is_mariadb || server.version_number >= kMariaDbSetsItSince) {
    const bool is_explicit = session != nullptr ? session->explicit_timestamp_defaults
                                                : dialect.explicit_timestamp_defaults;
    const bool is_known = step.is_description || session != nullptr || step.shows_timestamp_mode;
    set_timestamp_mode(is_known ? std::optional(is_explicit) : std::nullopt,
                       depends_on_timestamp_mode(sql, dialect));
  }
  const StatementSession numbering = session != nullptr ? *session : StatementSession();
  control_.execute(
      fmt::format("SET sql_mode = '{}', auto_increment_increment = {}, auto_increment_offset = {}",
                  mode_of(step, dialect, server), numbering.auto_increment_step,
                  numbering.auto_increment_offset));
}

// MySQL 5.7 needs SUPER to set this variable, so it is set only when necessary.
void DdlRunner::set_timestamp_mode(std::optional<bool> is_explicit, bool is_needed) {
  const Rows modes = control_.query(
      "SELECT @@session.explicit_defaults_for_timestamp, @@global.explicit_defaults_for_timestamp");
  const bool wanted = is_explicit.value_or(modes.at(0).at(1) == "1");
  if (wanted == (modes[0][0] == "1")) {
    return;
  }
  const std::string setting =
      fmt::format("explicit_defaults_for_timestamp = {}", wanted ? "ON" : "OFF");
  if (!control_.try_set(setting) && is_needed) {
    throw_refusal(mysql::Refusal::kPrivilegeDenied,
                  fmt::format("its TIMESTAMP columns need {}, as on the source. Set that on the "
                              "target, or grant SUPER for apply to set it",
                              setting));
  }
}

std::string DdlRunner::definitions_of(const std::vector<TableId>& tables) {
  std::string text;
  for (const TableId& id : tables) {
    text += valid_utf8(without_counter(control_.show_create(id).value_or("none"))) + '\n';
  }
  return text;
}

void DdlRunner::store_marker(const SchemaStep& step, std::string_view definitions) {
  checkpoints_.store(control_, kPart,
                     fmt::format("{} {}\n{}", step.statement, step.number, definitions));
  control_.commit();
}

}  // namespace binwake::replica
