// Any bytes as a binary JSON document, with the diffs of a partial update after it.

#include "base/cursor.h"
#include "source/binlog/binary_json.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace binwake;
  try {
    Cursor in({reinterpret_cast<const char*>(data), size});
    const std::string_view document = in.bytes(in.u16());
    Buffer text;
    binlog::append_binary_json(text, document);
    binlog::append_patched_json(text, document, in.rest());
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
