#pragma once

#include "destination/mysql/options.h"
#include "destination/replica/target.h"
#include "model/mysql_url.h"

namespace binwake::replica {

// A replica on MySQL or MariaDB.
class MysqlTarget : public Target {
 public:
  explicit MysqlTarget(const TargetRequest& request);

  [[nodiscard]] const Options& spec() const override { return options_; }
  void log_in(const PasswordPrompt& ask, const std::stop_token& stop) override;
  std::unique_ptr<ReplicaDestination> open_destination(const SourceOptions& source,
                                                       const Clock& clock, Log& log,
                                                       const std::stop_token& stop) override;
  std::shared_ptr<StateClient> open_state(const std::stop_token& stop) override;
  void check(const SourceOptions& source, std::span<const TablePtr> tables, doctor::Checks& checks,
             Log& log, const std::stop_token& stop) override;
  std::unique_ptr<verify::Reader> open_reader(const std::stop_token& stop) override;
  [[nodiscard]] verify::RepairDialect repair_dialect() const override;

 private:
  MySqlUrl url_;
  Options options_;
};

DestinationType mysql_destination_type();

}  // namespace binwake::replica
