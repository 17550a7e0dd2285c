// Any text as a GTID set. One that is read has to come back from its own text.

#include <cstdlib>

#include "model/gtid_set.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using binwake::GtidSet;
  const auto set = GtidSet::parse({reinterpret_cast<const char*>(data), size});
  if (set && (GtidSet::parse(set->to_string()) != set || !set->without(*set).empty() ||
              !set->contains(GtidSet::decode(set->encode())))) {
    std::abort();
  }
  return 0;
}
