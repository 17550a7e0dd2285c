#include "format/turns.h"

#include <fmt/core.h>

#include "base/text.h"

namespace binwake::format {
namespace {

// It comes first, so that it is found with no parsing.
constexpr std::string_view kTurnLead = R"({"binwake_turn":)";

}  // namespace

std::string with_turn(std::string_view record, uint64_t turn) {
  return fmt::format("{}{},{}", kTurnLead, turn, record.substr(1));
}

uint64_t turn_of(std::string_view record) {
  if (!record.starts_with(kTurnLead)) {
    return 0;
  }
  record.remove_prefix(kTurnLead.size());
  return parse_number<uint64_t>(record.substr(0, record.find(','))).value_or(0);
}

}  // namespace binwake::format
