#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/file.h"
#include "commands/verify/listener.h"
#include "destination/verify/reader.h"

namespace binwake::verify {

// Writes the SQL that makes the target equal to the source, as one transaction. A table's INSERTs
// come last, to avoid collisions on unique keys.
class RepairScript {
 public:
  using Write = std::function<void(std::string_view)>;

  RepairScript(RepairDialect dialect, Write write, std::string spill_folder);

  void add(const Plan& plan, const Difference& difference);
  void end_table();
  // Writes COMMIT. A script that was cut short therefore changes nothing.
  void commit();

 private:
  void write(std::string_view statement);
  void defer(std::string_view statement);

  RepairDialect dialect_;
  Write write_;
  std::string spill_folder_;
  bool has_begun_ = false;
  std::optional<File> deferred_;
};

}  // namespace binwake::verify
