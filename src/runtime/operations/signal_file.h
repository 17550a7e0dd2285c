#pragma once

#include <filesystem>
#include <optional>

#include "base/log.h"
#include "engine/destination.h"

namespace binwake::operations {

// Signal channel for Debezium's signal file. It empties the file once the signals are acknowledged.
class SignalFile : public engine::SignalChannel {
 public:
  SignalFile(std::filesystem::path path, Log& log);

  std::vector<SignalText> read() override;
  void acknowledge() override;

 private:
  struct Version {
    uintmax_t size = 0;
    std::filesystem::file_time_type time;

    bool operator==(const Version&) const = default;
  };

  [[nodiscard]] Version version() const;

  std::filesystem::path path_;
  Log& log_;
  Version seen_;
  Version read_;
  // The text that `read` has already returned, until the file is emptied.
  std::string delivered_;
};

}  // namespace binwake::operations
