#include "base/plain_run.h"

#include <array>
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

enum ByteKind : uint8_t { kPlain = 0, kEscaped = 1, kRare = 2 };

constexpr std::array<ByteKind, 256> kByteKinds = [] {
  std::array<ByteKind, 256> kinds{};
  for (size_t byte = 0; byte < kinds.size(); ++byte) {
    const bool is_rare = byte < ' ' || byte == kSurrogateLead || byte >= kFourByteLead;
    kinds[byte] = is_rare ? kRare : kPlain;
  }
  kinds['"'] = kinds['\\'] = kEscaped;
  return kinds;
}();

// Returns false, having copied nothing, at a rare byte.
bool copy_byte(const char*& in, char*& out) {
  const char c = *in;
  const ByteKind kind = kByteKinds[static_cast<uint8_t>(c)];
  if (kind == kRare) [[unlikely]] {
    return false;
  }
  out[0] = '\\';
  out[kind] = c;
  out += 1 + kind;
  ++in;
  return true;
}

PlainRun copy_portable(const char* in, const char* end, char* out) {
  while (in < end && copy_byte(in, out)) {
  }
  return {in, out};
}

#ifdef __x86_64__

// Adding 0x10 wraps 0xF0..0xFF round to just below the control characters: one comparison for both.
constexpr char kWrap = 0x10;
constexpr char kWrappedMax = 0x2F;

[[gnu::target("avx2")]] __m256i copy_32(const char* in, char* out) {
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), bytes);
  return bytes;
}

[[gnu::target("avx2")]] PlainRun copy_avx2(const char* in, const char* end, char* out) {
  while (end - in >= 32) {
    const __m256i bytes = copy_32(in, out);
    const __m256i wrapped = _mm256_add_epi8(bytes, _mm256_set1_epi8(kWrap));
    const __m256i wrapped_min = _mm256_min_epu8(wrapped, _mm256_set1_epi8(kWrappedMax));
    const auto rare = static_cast<uint32_t>(_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(wrapped, wrapped_min) |
        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(static_cast<char>(kSurrogateLead)))));
    auto escaped = static_cast<uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')) |
                             _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))));
    // JSON inside a string has many quotes. Far from the end, one search serves for them all.
    if (rare == 0 && end - in >= 64) {
      for (; escaped != 0; escaped &= escaped - 1) {
        const int place = std::countr_zero(escaped);
        out[place] = '\\';
        ++out;
        copy_32(in + place, out + place);
      }
    }
    const int plain = std::countr_zero(rare | escaped);
    in += plain;
    out += plain;
    if (plain < 32 && !copy_byte(in, out)) {
      return {in, out};
    }
  }
  return copy_portable(in, end, out);
}

[[gnu::target("avx512f,avx512bw")]] PlainRun copy_avx512(const char* in, const char* end,
                                                         char* out) {
  while (true) {
    const ptrdiff_t left = end - in;
    const __mmask64 inside = left >= 64 ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
    // Bytes past the end load as zero, which stops the run there.
    const __m512i bytes = _mm512_maskz_loadu_epi8(inside, in);
    _mm512_storeu_si512(out, bytes);
    const __m512i wrapped = _mm512_add_epi8(bytes, _mm512_set1_epi8(kWrap));
    const uint64_t stops =
        _mm512_cmple_epu8_mask(wrapped, _mm512_set1_epi8(kWrappedMax)) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')) |
        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(static_cast<char>(kSurrogateLead)));
    const int plain = std::countr_zero(stops);
    in += plain;
    out += plain;
    if (in == end || (plain < 64 && !copy_byte(in, out))) {
      return {in, out};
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
