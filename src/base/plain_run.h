#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace binwake {

// Copies the start of `text` to `out`, up to the first byte that JSON escaping has to look at,
// and returns how many bytes that is. `out` needs room for `text` and kPlainRunSlack bytes more.
using PlainRunCopier = size_t (*)(std::string_view text, char* out);

constexpr size_t kPlainRunSlack = 64;

struct PlainRunVariant {
  std::string_view name;
  PlainRunCopier copy;
};

// The variants that this processor can run: the portable one first, the fastest last.
std::span<const PlainRunVariant> plain_run_variants();

}  // namespace binwake
