#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "state/stores.h"

namespace binwake::state {

// A standalone Connect worker's offset file. Other connectors' offsets in it are preserved.
class OffsetFile : public OffsetStore {
 public:
  explicit OffsetFile(std::filesystem::path path) : path_(std::move(path)) {}

  std::optional<std::string> load_offset(const std::string& key) override;
  void store_offset(const std::string& key, const std::string& value) override;
  void erase_offset(const std::string& key) override;
  [[nodiscard]] std::string place() const override { return path_; }

 private:
  void change(const std::string& key, const std::optional<std::string>& value);

  std::filesystem::path path_;
};

}  // namespace binwake::state
