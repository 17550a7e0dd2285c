#include "runtime/rewind/connector_stores.h"

#include "base/error.h"
#include "model/setting_ids.h"

namespace binwake::rewind {

CurrentOffset CurrentOffset::of(const std::optional<std::string>& text) {
  CurrentOffset current;
  if (text) {
    current.text = state::with_lease(*text, 0);
    try {
      current.stored = state::StoredOffset::read(*text);
    } catch (const Error& error) {
      current.parse_error = error.what();
    }
  }
  return current;
}

void CurrentOffset::require_valid(const ConnectorStores& connector) const {
  if (text && !stored) {
    throw Error("the offset in {} cannot be read: {}. Replace it with {}",
                connector.offsets->place(), parse_error, setting::kSetOffset);
  }
}

}  // namespace binwake::rewind
