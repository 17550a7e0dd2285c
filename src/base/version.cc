#include "base/version.h"

namespace binwake {

std::string_view version() {
  return BINWAKE_VERSION;
}

}  // namespace binwake
