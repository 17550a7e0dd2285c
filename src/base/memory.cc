#include "base/memory.h"

// Weak, since a sanitized build has no mimalloc.
extern "C" [[gnu::weak]] void mi_collect(bool force);

namespace binwake {

void give_back_memory() {
  if (mi_collect != nullptr) {
    mi_collect(true);
  }
}

}  // namespace binwake
