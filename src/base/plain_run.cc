#include "base/plain_run.h"

#include <bit>
#include <cstdint>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace binwake {
namespace {

// 0xED may start a surrogate, and 0xF0 and up start a character that is written as two.
constexpr uint8_t kSurrogateLead = 0xED;
constexpr uint8_t kFourByteLead = 0xF0;

size_t copy_portable(std::string_view text, char* out) {
  size_t count = 0;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte < ' ' || c == '"' || c == '\\' || byte == kSurrogateLead || byte >= kFourByteLead) {
      break;
    }
    out[count++] = c;
  }
  return count;
}

#ifdef __x86_64__

// Adding 0x10 wraps 0xF0..0xFF round to just below the control characters: one comparison for both.
constexpr char kWrap = 0x10;
constexpr char kWrappedMax = 0x2F;

[[gnu::target("avx2")]] size_t copy_avx2(std::string_view text, char* out) {
  size_t done = 0;
  for (; done + 32 <= text.size(); done += 32) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&text[done]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + done), bytes);
    const __m256i wrapped = _mm256_add_epi8(bytes, _mm256_set1_epi8(kWrap));
    __m256i stops =
        _mm256_cmpeq_epi8(wrapped, _mm256_min_epu8(wrapped, _mm256_set1_epi8(kWrappedMax)));
    for (const char stop : {'"', '\\', static_cast<char>(kSurrogateLead)}) {
      stops = _mm256_or_si256(stops, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(stop)));
    }
    if (const auto mask = static_cast<uint32_t>(_mm256_movemask_epi8(stops)); mask != 0) {
      return done + static_cast<size_t>(std::countr_zero(mask));
    }
  }
  return done + copy_portable(text.substr(done), out + done);
}

[[gnu::target("avx512f,avx512bw")]] size_t copy_avx512(std::string_view text, char* out) {
  for (size_t done = 0;; done += 64) {
    const size_t left = text.size() - done;
    const __mmask64 inside = left >= 64 ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
    // Bytes past the end load as zero, which stops the run there.
    const __m512i bytes = _mm512_maskz_loadu_epi8(inside, text.data() + done);
    _mm512_storeu_si512(out + done, bytes);
    const __m512i wrapped = _mm512_add_epi8(bytes, _mm512_set1_epi8(kWrap));
    const uint64_t mask =
        _mm512_cmple_epu8_mask(wrapped, _mm512_set1_epi8(kWrappedMax)) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(static_cast<char>(kSurrogateLead)));
    if (mask != 0) {
      return done + static_cast<size_t>(std::countr_zero(mask));
    }
  }
}

#endif

std::vector<PlainRunVariant> detect_variants() {
  std::vector<PlainRunVariant> variants = {{"portable", copy_portable}};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    variants.push_back({"avx2", copy_avx2});
  }
  if (__builtin_cpu_supports("avx512bw")) {
    variants.push_back({"avx512", copy_avx512});
  }
#endif
  return variants;
}

}  // namespace

std::span<const PlainRunVariant> plain_run_variants() {
  static const std::vector<PlainRunVariant> variants = detect_variants();
  return variants;
}

}  // namespace binwake
