#include "config/native/options.h"

#include <algorithm>

#include "base/json_tree.h"
#include "base/text.h"

namespace binwake::config::native {
namespace {

std::vector<Option> make_options() {
  using enum Option::Kind;
  using enum Option::Scope;
  const std::string column = "DB.TABLE.COLUMN";
  return {
      {.name = "source",
       .value_name = "URL",
       .help = "The server and the database: mysql://user@host:port/database",
       .has_flag = false},
      {"to", kText, kAll, "URL",
       "kafka://host:port for topics, or mysql://user@host for a replica. Without it, changes are "
       "printed"},
      {"name", kText, kAll, "NAME",
       "Names the saved position, and starts each topic's name (default: the database)"},

      {"table", kList, kAll, "DB.TABLE", "Only this table; * is a wildcard"},
      {"exclude-table", kList, kAll, "DB.TABLE", "Leave this table out; * is a wildcard"},
      {"mask", kList, kAll, column + "[=hash]",
       "Blank this column's values. With =hash, replace each with a salted hash"},
      {.name = "mask-salt",
       .value_name = "SECRET",
       .help = "The salt for hashed columns (default: the variable BINWAKE_MASK_SALT)",
       .has_flag = false},
      {"skip-column", kList, kAll, column, "Leave this column out"},
      {"unmask", kList, kAll, column,
       "Show a column that an earlier run hid, or that got its mask from another column"},
      {"pending", kList, kAll, "NAME",
       "Accept this column, table or database although the server does not have it yet"},

      {"snapshot", kChoice, kStream, "initial|never|when-needed|rebuild-history",
       "When to read the rows that tables already have (default: initial, at the first start)"},
      {"snapshot-threads", kNumber, kStream, "N", "How many connections read them (default: 1)", 1,
       64},
      {"snapshot-rate", kNumber, kStream, "N", "Read at most this many rows a second"},
      {"key", kList, kStream, "DB.TABLE=COLUMN,...",
       "Key this table's records by these columns (default: its primary key)"},
      {"republish-table", kList, kStream, "DB.TABLE",
       "Publish this table again if its keys or its salt have changed, and delete the old keys"},
      {"removed-rows", kChoice, kStream, "delete|keep",
       "What a topic does with rows that TRUNCATE or other DDL removes (default: delete, but stop "
       "and ask at DROP PARTITION)"},
      {"cascades", kChoice, kStream, "publish|ignore",
       "What to do about rows that foreign keys change (default: publish)"},
      {"enum-labels", kChoice, kStream, "exact|printed",
       "With printed, trust ENUM and SET labels that the server shows with a ? (default: exact)"},

      {"partitions", kNumber, kKafka, "N", "Of each new topic (default: the broker's)", 1, 100'000},
      {"replication-factor", kNumber, kKafka, "N",
       "Of each new topic (default: up to 3, as the cluster allows)", 1, INT16_MAX},
      {"compression", kChoice, kKafka, "lz4|zstd|gzip|snappy|none", "Of records (default: lz4)"},
      {"exactly-once", kFlag, kKafka, "",
       "Write in Kafka transactions, so that a crash repeats no change"},
      {"avro", kText, kKafka, "URL", "Write Avro, with its schemas in the registry at this URL"},
      {"avro-ssl-ca", kPath, kKafka, "FILE",
       "Trust these certificates for the registry (default: the system's)"},
      {"max-record-bytes", kNumber, kKafka, "N", "The largest record (default: 1048576)", 1000,
       1'000'000'000},
      {"on-kafka-loss", kChoice, kKafka, "fail|recover|ignore",
       "What to do when Kafka loses records that it had acknowledged (default: fail)"},

      {"rename-database", kList, kReplica, "DB=DB", "Give a database another name on the replica"},
      {"rename-table", kList, kReplica, "DB.TABLE=DB.TABLE", "Give a table another name there"},
      {"rename-column", kList, kReplica, column + "=NAME", "Give a column another name there"},
      {"ddl", kChoice, kReplica, "apply|skip|stop",
       "What to do at the source's DDL (default: apply)"},
      {"skip-ddl", kList, kReplica, "FILE:POS", "Skip the DDL at this position"},
      {"allow-drop", kFlag, kReplica, "", "Drop the tables and databases that the source drops"},
      {"allow-overwrite", kFlag, kReplica, "", "Write to tables that already have rows"},
      {"accept", kList, kReplica, "RISK", "Only warn of this risk, which an error has named"},
      {"state-database", kText, kReplica, "DB",
       "Where the replica keeps its position (default: binwake)"},

      {"defaults-file", kPath, kAll, "FILE",
       "A MySQL option file with the user and password (default: ~/.my.cnf)"},
      {"replica-id", kNumber, kAll, "N",
       "The server id to read the binlog with (default: one that binwake picks)", 1, UINT32_MAX},
      {"state-dir", kPath, kAll, "DIR",
       "The folder for local state (default: ~/.local/state/binwake)"},
      {"listen", kText, kAll, "[HOST:]PORT",
       "Serve /metrics, /health/live and /health/ready at this address"},
      {"listen-without-login", kFlag, kAll, "",
       "Let --listen serve other machines, although anyone who reaches it can read the metrics"},
      {"log-format", kChoice, kAll, "text|json", "With json, one object a line (default: text)"},
      {"until-caught-up", kFlag, kAll, "",
       "Exit at the position that the server had reached at the start"},
  };
}

Json schema_of(const Option& option) {
  using enum Option::Kind;
  const Json text = {{"type", "string"}};
  const Json reference = {{"type", "string"}, {"pattern", R"(\$\{.+\})"}};
  const auto either = [](const Json& a, const Json& b) {
    return Json{{"anyOf", Json::array({a, b})}};
  };
  switch (option.kind) {
    case kFlag:
      return either({{"type", "boolean"}}, reference);
    case kNumber:
      return either({{"type", "integer"}, {"minimum", option.min}, {"maximum", option.max}},
                    reference);
    case kChoice:
      return either({{"enum", option.choices()}}, reference);
    case kList:
      return either({{"type", "array"}, {"items", text}}, text);
    case kText:
    case kPath:
      break;
  }
  return {{"type", Json::array({"string", "integer"})}};
}

}  // namespace

bool Option::applies_to(Destination destination) const {
  switch (scope) {
    case Scope::kStream:
      return destination != Destination::kReplica;
    case Scope::kKafka:
      return destination == Destination::kKafka;
    case Scope::kReplica:
      return destination == Destination::kReplica;
    case Scope::kAll:
      break;
  }
  return true;
}

std::vector<std::string> Option::choices() const {
  return split(value_name, '|');
}

Options common_options() {
  static const std::vector<Option> options = make_options();
  return options;
}

const Option* find_option(Options options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::string write_json_schema(Options options) {
  Json properties;
  for (const Option& option : options) {
    Json& property = properties[option.name] = {{"description", option.help}};
    property.update(schema_of(option));
  }
  const Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                       {"title", "binwake pipeline"},
                       {"type", "object"},
                       {"required", Json::array({"source"})},
                       {"additionalProperties", false},
                       {"properties", properties}};
  return schema.dump(2) + '\n';
}

}  // namespace binwake::config::native
