// A destination that the program does not know, and that only its registry entry brings in.

#include <gmock/gmock.h>

#include <deque>

#include "app/cli/pipeline_flags.h"
#include "base/file.h"
#include "base/process.h"
#include "commands/doctor/examination.h"
#include "commands/verify/verifier.h"
#include "config/native/capture.h"
#include "config/native/pipeline.h"
#include "destination/verify/reader.h"
#include "runtime/operations/replica_spec.h"
#include "runtime/pipeline/connector.h"

namespace binwake::cli {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

// Its key, if it has one, is its first column, an integer.
struct MemoryTable {
  TablePtr definition;
  std::vector<std::vector<Value>> rows;
};

struct Memory {
  std::map<TableId, MemoryTable> tables;
  // What the rows' values point into.
  std::deque<std::string> bytes;
};

// Takes one snapshot.
class SnapshotCopier : public replica::ReplicaDestination {
 public:
  explicit SnapshotCopier(Memory& memory) : memory_(memory) {}

  void change_schema(std::span<const SchemaChange> changes, const Origin&,
                     const Position&) override {
    for (const SchemaChange& change : changes) {
      if (change.table_change && change.table_change->table) {
        memory_.tables[change.table_change->id] = {change.table_change->table};
      }
    }
  }
  void begin_rows(const TablePtr& table, const Origin&) override {
    table_ = &memory_.tables.at(table->id);
  }
  size_t write(const RowChange& change) override {
    for (Value& value : table_->rows.emplace_back(change.after.begin(), change.after.end())) {
      value.bytes = memory_.bytes.emplace_back(value.bytes);
    }
    return ++rows_;
  }
  void advance(const Offset& offset, bool) override { offset_ = offset; }
  [[nodiscard]] const Offset& latest_offset() const override { return offset_; }
  [[nodiscard]] uint64_t records_made() const override { return rows_; }
  bool commit() override { return true; }

  // The rest is for a stream, for stored state and for a connector's topics.
  Connections open(engine::DestinationContext&) override { return {}; }
  void start(const std::optional<engine::Checkpoint>&) override {}
  void begin_transaction(const Origin&) override {}
  void end_transaction(const Origin&) override {}
  void truncate(const TablePtr&, const Origin&) override {}
  void idle() override {}
  std::unique_ptr<ReplicaDestination> open_writer() override { return nullptr; }
  [[nodiscard]] std::optional<std::string> load_position(const std::string&) const override {
    return {};
  }
  void set_position(const std::string&, const std::string&) override {}
  [[nodiscard]] std::string state_place() const override { return "memory"; }
  void start_anew(std::span<const TableId>, std::span<const TablePtr>,
                  const std::optional<GtidSet>&) override {}
  void ensure_tables(std::span<const TablePtr>) override {}
  replica::TableTraits traits_of(const TablePtr&) override { return {}; }
  void set_write_mode(replica::WriteMode) override {}

 private:
  Memory& memory_;
  MemoryTable* table_ = nullptr;
  Offset offset_;
  size_t rows_ = 0;
};

class MemoryTableReader : public verify::ValueReader {
 public:
  MemoryTableReader(const verify::Plan& plan, const MemoryTable& table)
      : ValueReader(plan), table_(table) {}

  [[nodiscard]] KeyBound bound_after(const KeyBound& lower, uint64_t rows) const override {
    std::vector<int64_t> keys;
    read_range({lower}, [&](Row row) { keys.push_back(row[0].integer); });
    std::ranges::sort(keys);
    return keys.size() < rows ? KeyBound() : KeyBound{std::to_string(keys[rows - 1])};
  }

 private:
  void read_range(const verify::KeyRange& range, const ConsumeRow& consume) const override {
    for (const auto& row : table_.rows) {
      if ((range.lower.empty() || row[0].integer > std::stoll(range.lower[0])) &&
          (range.upper.empty() || row[0].integer <= std::stoll(range.upper[0]))) {
        consume(row);
      }
    }
  }

  void read_keys(std::span<const verify::RowId> keys, const ConsumeRow& consume) const override {
    for (const auto& row : table_.rows) {
      if (std::ranges::count(keys, verify::RowId{std::to_string(row[0].integer)}) > 0) {
        consume(row);
      }
    }
  }

  const MemoryTable& table_;
};

class MemoryReader : public verify::Reader {
 public:
  MemoryReader(const Memory& memory, bool has_keys) : memory_(memory), has_keys_(has_keys) {}

  verify::TableList list_tables() override {
    verify::TableList tables;
    for (const auto& [id, table] : memory_.tables) {
      tables[id] = table.rows.size();
    }
    return tables;
  }

  std::optional<verify::Definition> read_definition(const TableId& id) override {
    const Table& table = *memory_.tables.at(id).definition;
    verify::Definition definition{.id = id, .has_source_types = true};
    for (const Column& column : table.columns) {
      definition.fields.push_back({.column = {.name = column.name}});
    }
    if (has_keys_) {
      definition.unique_keys = {{.columns = table.key}};
    }
    return definition;
  }

  std::unique_ptr<verify::TableReader> open_table(const verify::Plan& plan) override {
    return std::make_unique<MemoryTableReader>(plan,
                                               memory_.tables.at(plan.tables[verify::kTarget].id));
  }

  std::optional<Offset> read_checkpoint(const std::string&) override { return std::nullopt; }
  [[nodiscard]] std::string checkpoint_place() const override { return "memory"; }

 private:
  const Memory& memory_;
  bool has_keys_;
};

class MemoryTarget : public replica::Target {
 public:
  MemoryTarget(replica::TargetRequest request, Memory& memory)
      : request_(std::move(request)), memory_(memory) {}

  [[nodiscard]] const replica::Spec& spec() const override { return request_.spec; }
  void log_in(const replica::PasswordPrompt&, const std::stop_token&) override {}
  std::unique_ptr<replica::ReplicaDestination> open_destination(const SourceOptions&, const Clock&,
                                                                Log&,
                                                                const std::stop_token&) override {
    return std::make_unique<SnapshotCopier>(memory_);
  }
  std::shared_ptr<replica::StateClient> open_state(const std::stop_token&) override {
    return nullptr;
  }

  void check(const SourceOptions&, std::span<const TablePtr> tables, doctor::Checks& checks, Log&,
             const std::stop_token&) override {
    const size_t room = std::stoul(request_.options.at("--tables-max").at(0));
    checks.add("target.room", tables.size() <= room, doctor::Check::Verdict::kFail,
               fmt::format("room for {} of {} tables", room, tables.size()), "raise --tables-max");
  }

  std::unique_ptr<verify::Reader> open_reader(const std::stop_token&) override {
    return std::make_unique<MemoryReader>(memory_, !request_.options.contains("--no-keys"));
  }
  [[nodiscard]] verify::RepairDialect repair_dialect() const override { return {}; }

 private:
  replica::TargetRequest request_;
  Memory& memory_;
};

class Registry : public testing::Test {
 protected:
  Registry() {
    using Kind = replica::OptionInfo::Kind;
    types_.push_back({.schemes = {"memory", "ram"},
                      .url_form = "memory://",
                      .options = {{"--no-keys", Kind::kFlag, "", "Keep no keys"},
                                  {"--tables-max", Kind::kValue, "N", "How many tables fit"},
                                  {"--tag", Kind::kList, "WORD", "A label"}},
                      .parse = [this](const replica::TargetRequest& request) {
                        return std::make_unique<MemoryTarget>(request, memory_);
                      }});
    add_pipeline_flags(app_, request_, InHelp::kListed, {}, setup::pipeline_options_with(types_));
  }

  std::unique_ptr<replica::Target> parse(const std::string& command_line,
                                         const replica::Spec& spec = {}) {
    request_.flags.clear();
    app_.parse(command_line);
    config::native::Pipeline named;
    for (const auto& [name, texts] : request_.flags) {
      for (const std::string& text : texts) {
        named.values[name].push_back({text});
      }
    }
    const replica::TargetRequest request = operations::target_request_of(named, spec, types_);
    options_ = request.options;
    return replica::parse_target(types_, request);
  }

  Memory memory_;
  std::vector<replica::DestinationType> types_{replica::registry().begin(),
                                               replica::registry().end()};
  CLI::App app_;
  config::ConfigRequest request_;
  replica::OptionValues options_;
  Log log_;
};

TEST_F(Registry, ListsTheKnownSchemes) {
  EXPECT_THAT([&] { parse("--to oracle://u:secret@db"); },
              ThrowsMessage<UsageError>(testing::AllOf(HasSubstr("start with mysql://"),
                                                       HasSubstr("or memory:// or ram://"),
                                                       testing::Not(HasSubstr("secret")))));
}

TEST_F(Registry, AddsATypesOptionsToTheCommandLine) {
  EXPECT_THAT(app_.help(), HasSubstr("A label; repeatable"));
  parse("--to RAM:// --tag a --no-keys --tables-max 3 --tag b");
  EXPECT_EQ(options_, (replica::OptionValues{
                          {"--no-keys", {}}, {"--tables-max", {"3"}}, {"--tag", {"a", "b"}}}));
  EXPECT_THROW(parse("--to ram:// --tables-max 3 --tables-max 4"), CLI::ParseError);
  EXPECT_THAT([&] { parse("--to mysql://u:p@db --no-keys"); },
              ThrowsMessage<UsageError>(HasSubstr("--no-keys is not for a mysql:// target")));
}

TEST_F(Registry, ReachesATypesChecks) {
  doctor::Checks checks;
  parse("--to memory:// --tables-max 1")->check({}, std::vector<TablePtr>(2), checks, log_, {});
  ASSERT_EQ(checks.all().size(), 1U);
  EXPECT_EQ(checks.all()[0].finding, "room for 1 of 2 tables");
}

TEST_F(Registry, GivesChecksumsOfTypedRows) {
  const auto row = [](int64_t key, std::string_view json) {
    return std::vector<Value>{{.state = Value::State::kPresent, .integer = key},
                              {.state = Value::State::kPresent, .bytes = json}};
  };
  const TableId id{"shop", "t"};
  const verify::Definition source{
      id, {{{"id", ColumnType::kInt}}, {{"j", ColumnType::kJson}}}, {{{"id"}}}};
  MemoryTable& table =
      memory_.tables[id] = {std::make_shared<Table>(Table{id, source.table().columns, {"id"}}),
                            {row(1, R"({"a":1,"b":2})"), row(2, "3")}};
  const auto target = parse("--to memory://");
  const auto reader = target->open_reader({});
  const auto plan = verify::Plan::make({source, *reader->read_definition(id)}, {});
  const auto rows = reader->open_table(plan);

  const verify::Digest before = rows->digest({});
  table.rows[0] = row(1, R"({"b": 2.0, "a": 1})");
  EXPECT_EQ(rows->digest({}), before);
  table.rows[1] = row(2, "4");
  EXPECT_NE(rows->digest({}), before);
  const std::vector<verify::RowId> keys = {{"2"}};
  EXPECT_THAT(rows->fetch(keys).at(keys[0]).cells, ElementsAre("2", "4"));
}

class Differences : public verify::Listener {
 public:
  void on_row(const verify::RowReport& row) override {
    found.push_back(fmt::format("{} {} {}", verify::Difference::kNames.at(row.kind), row.table.name,
                                *row.key.at(0).value));
  }
  void on_table(const verify::TableOutcome&) override {}
  void on_end(const verify::Summary&) override {}

  std::vector<std::string> found;
};

// Fills the database `types` with the edge values of each type. Run from the repository's root.
void load_types(const Endpoint& endpoint) {
  const std::string script =
      "DROP DATABASE IF EXISTS types;\nCREATE DATABASE types;\nUSE types;\nSET @base = 0;\n" +
      read_small_file("tests/sql/types_schema.sql", 1 << 20) +
      read_small_file("tests/sql/types_rows.sql", 1 << 20);
  mysql::Connection connection(endpoint, Millis(60'000), {});
  for (size_t start = 0, end = 0; (end = script.find(";\n", start)) != std::string::npos;
       start = end + 2) {
    connection.execute(script.substr(start, end - start));
  }
}

// The source is the server in BINWAKE_TEST_TARGET. The parameter says whether the target has keys.
class RegistryWithSource : public Registry, public testing::WithParamInterface<bool> {};

TEST_P(RegistryWithSource, ChecksFillsAndVerifiesAnotherKindOfTarget) {
  const SourceOptions source{
      .endpoint = MySqlUrl::parse(environment_variable("BINWAKE_TEST_TARGET")).endpoint,
      .replica_id = config::native::random_replica_id(),
      .selection = config::native::select_tables({}, "types"),
      .start = FromSnapshot{.then_stream = false},
      .only_captured_table_ddl = true};
  load_types(source.endpoint);
  const auto target =
      parse(std::string("--to memory:// --tables-max 1") + (GetParam() ? "" : " --no-keys"),
            {.selection = source.selection});

  const doctor::Checks checks = doctor::examine(source, target.get(), {}, log_, {});
  Clock clock;
  pipeline::run_pipeline({.source = source}, *target->open_destination(source, clock, log_, {}),
                         [] {}, clock, log_, {});
  EXPECT_THAT(checks.all(), Contains(testing::Field(
                                &doctor::Check::finding,
                                fmt::format("room for 1 of {} tables", memory_.tables.size()))));

  const verify::Options options{
      .source = source.endpoint, .chunk_rows = 2, .assumed_lag = Millis(0)};
  Differences differences;
  const verify::Summary summary = verify::compare_servers(options, *target, differences, log_, {});
  EXPECT_THAT(differences.found, ElementsAre());
  EXPECT_EQ(summary.count(verify::Verdict::kEqual), memory_.tables.size());

  auto& rows = memory_.tables.at({"types", "integers"}).rows;
  ++rows.at(0).at(1).integer;
  rows.at(2).at(0).integer = 99;
  verify::compare_servers(options, *target, differences, log_, {});
  if (GetParam()) {
    EXPECT_THAT(differences.found, UnorderedElementsAre("changed integers 1", "missing integers 3",
                                                        "extra integers 99"));
  } else {
    EXPECT_THAT(differences.found, UnorderedElementsAre("missing integers 1", "extra integers 1",
                                                        "missing integers 3", "extra integers 99"));
  }
}

INSTANTIATE_TEST_SUITE_P(OnServers, RegistryWithSource, testing::Bool());

}  // namespace
}  // namespace binwake::cli
