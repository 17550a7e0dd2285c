#pragma once

#include "base/process.h"
#include "base/text.h"
#include "destination/mysql/mysql_destination.h"
#include "model/mysql_url.h"
#include "runtime/pipeline/destination_harness_test.h"

namespace binwake::pipeline::simulation {

// The real MysqlDestination, on the server whose URL is in BINWAKE_TEST_TARGET.
class MysqlHarness : public DestinationHarness {
 public:
  MysqlHarness() : session_(options_.target, {}) {
    session_.execute(fmt::format("DROP DATABASE IF EXISTS {}", kDatabase));
  }

  [[nodiscard]] bool is_transactional() const override { return true; }

  std::unique_ptr<engine::Destination> open(const PipelineSpec& spec, const Clock& clock,
                                            Log& log) override {
    SourceOptions source = spec.source;
    source.endpoint = options_.target;
    return std::make_unique<replica::MysqlDestination>(options_, source, clock, log,
                                                       std::stop_token());
  }

  // A commit's durability is the server's business.
  void cut_power() override {}

  [[nodiscard]] Output read_output() override {
    Rows rows;
    for (size_t table = 0; table < kTableNames.size(); ++table) {
      const TableId id = options_.naming.table(table_id(table));
      if (session_.show_create(id)) {
        for (const auto& row : session_.query("SELECT id, version FROM " + id.to_sql())) {
          rows[{table, std::stoll(row.at(0))}] = std::stoll(row.at(1));
        }
      }
    }
    return rows;
  }

 private:
  static constexpr const char* kDatabase = "contract";

  static replica::Options make_options() {
    const std::string url = environment_variable("BINWAKE_TEST_TARGET");
    if (url.empty()) {
      throw Violation("BINWAKE_TEST_TARGET names no server. Run make test-contract");
    }
    replica::Options options{{.name = "simulation",
                              .state_database = kDatabase,
                              .naming = {.default_database = kDatabase}},
                             MySqlUrl::parse(url).endpoint};
    options.selection.databases.include = {Pattern::literal(table_id(0).database, false)};
    return options;
  }

  replica::Options options_ = make_options();
  replica::Session session_;
};

}  // namespace binwake::pipeline::simulation
