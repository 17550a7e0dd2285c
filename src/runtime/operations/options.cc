#include "runtime/operations/options.h"

#include <unistd.h>

#include "base/error.h"
#include "base/process.h"

namespace binwake::operations {

std::filesystem::path state_folder(const std::string& given) {
  if (!given.empty()) {
    return given;
  }
  if (const std::string folder = environment_variable("XDG_STATE_HOME"); !folder.empty()) {
    return std::filesystem::path(folder) / "binwake";
  }
  if (const std::string home = environment_variable("HOME"); !home.empty()) {
    return std::filesystem::path(home) / ".local/state/binwake";
  }
  throw UsageError("HOME is not set, so there is no default place for the state. Give --state-dir");
}

std::string spill_folder() {
  if (std::string folder = environment_variable("TMPDIR"); !folder.empty()) {
    return folder;
  }
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace binwake::operations
