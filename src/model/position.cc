#include "model/position.h"

#include <fmt/core.h>

namespace binwake {

std::strong_ordering FilePosition::operator<=>(const FilePosition& other) const {
  // The number that ends a name gets longer past 999999.
  if (file.size() != other.file.size()) {
    return file.size() <=> other.file.size();
  }
  return file != other.file ? file <=> other.file : offset <=> other.offset;
}

std::string FilePosition::to_string() const {
  return fmt::format("{}:{}", file, offset);
}

bool Position::has_reached(const Position& other) const {
  if (gtids && other.gtids) {
    return gtids->contains(*other.gtids);
  }
  return in_log >= other.in_log;
}

std::string Position::to_string() const {
  if (!gtids || gtids->empty()) {
    return in_log.file.empty() ? "the start of the log" : in_log.to_string();
  }
  if (in_log.file.empty()) {
    return "GTIDs " + gtids->to_string();
  }
  return fmt::format("{} (GTIDs {})", in_log.to_string(), gtids->to_string());
}

}  // namespace binwake
