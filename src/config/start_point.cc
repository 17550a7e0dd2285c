#include "config/start_point.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

namespace binwake::config {

capture::Start parse_start_point(std::string_view text) {
  static const Pattern file_and_offset(R"([^:]+\.\d{6,}:\d{1,19})");
  text = trim(text);
  if (equal_ignoring_case(text, "now")) {
    return capture::FromNow{};
  }
  if (equal_ignoring_case(text, "snapshot")) {
    return capture::FromSnapshot{};
  }
  if (equal_ignoring_case(text, "earliest")) {
    return capture::FromEarliest{};
  }
  if (file_and_offset.matches(text)) {
    const size_t colon = text.find(':');
    const uint64_t offset = parse_number<uint64_t>(text.substr(colon + 1)).value_or(0);
    return Position{{std::string(text.substr(0, colon)), std::max(offset, kFirstEventOffset)}};
  }
  if (auto gtids = GtidSet::parse(text); gtids && !text.empty()) {
    return Position{.gtids = std::move(gtids)};
  }
  throw UsageError(
      "\"{}\" is no point to start from. Give now, snapshot, earliest, a file and position such as "
      "mysql-bin.000003:157, or the set of GTIDs to pass over",
      text);
}

}  // namespace binwake::config
