#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/binary_text.h"
#include "base/cursor.h"
#include "base/json_text.h"
#include "base/log.h"
#include "base/number_text.h"
#include "base/pattern.h"
#include "base/plain_run.h"
#include "base/text.h"
#include "base/unicode.h"

namespace binwake {
namespace {

template <typename T>
std::string text_of(void (*append)(Buffer&, T), std::type_identity_t<T> value) {
  Buffer out;
  append(out, value);
  return out.str();
}

// How much was read, and what was written.
std::pair<ptrdiff_t, std::string> copy_with(const PlainRunVariant& variant,
                                            const std::vector<char>& bytes) {
  std::vector<char> out(plain_run_room(bytes.size()));
  const PlainRun run = variant.copy(bytes.data(), bytes.data() + bytes.size(), out.data());
  return {run.read_end - bytes.data(), std::string(out.data(), run.written_end)};
}

TEST(PlainRun, EveryVariantStopsWhereThePortableOneDoes) {
  const auto variants = plain_run_variants();
  for (size_t size = 1; size <= 130; ++size) {
    for (const size_t place : {size_t{0}, size / 2, size - 1}) {
      for (int byte = 0; byte < 256; ++byte) {
        // On the heap and without a terminator, so that a read past the end is caught.
        std::vector<char> bytes(size, 'a');
        bytes[place] = static_cast<char>(byte);
        bytes[size / 3] = size % 2 == 0 ? '"' : bytes[size / 3];
        for (const PlainRunVariant& variant : variants) {
          ASSERT_EQ(copy_with(variant, bytes), copy_with(variants.front(), bytes)) << variant.name;
        }
      }
    }
  }
}

TEST(JsonText, EscapesAsJsonConverterDoes) {
  EXPECT_EQ(json_string("a\"b\\c/\n\x01\x7F é😀"),
            "\"a\\\"b\\\\c/\\n\\u0001\x7F é\\uD83D\\uDE00\"");
  EXPECT_EQ(text_of(append_document_string, "😀\x1F"), "\"😀\\u001F\"");
  EXPECT_EQ(text_of(append_compact_document, R"({"a b": [1, "\" ", "\u001f"]})"),
            R"({"a b":[1,"\" ","\u001F"]})");
}

TEST(JsonText, AnyTextGivesValidJson) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string text = json_string(valid_utf8(bytes));
    RC_ASSERT(valid_utf8(text) == text);
    RC_ASSERT(std::ranges::none_of(text, [](char c) { return c >= 0 && c < ' '; }));
  }));
}

TEST(NumberText, LaysOutAsJavaAndMySqlDo) {
  EXPECT_EQ(text_of<double>(append_java_number, 9999999), "9999999.0");
  EXPECT_EQ(text_of<double>(append_java_number, 1e7), "1.0E7");
  EXPECT_EQ(text_of<double>(append_java_number, 0.001), "0.001");
  EXPECT_EQ(text_of<double>(append_java_number, -0.00015), "-1.5E-4");
  EXPECT_EQ(text_of<float>(append_java_number, 0.1F), "0.1");
  EXPECT_EQ(text_of(append_mysql_number, 1e15), "1e15");
  EXPECT_EQ(text_of(append_mysql_number, 100), "100.0");
}

TEST(NumberText, EveryDoubleReadsBack) {
  EXPECT_TRUE(rc::check([](uint64_t bits) {
    const auto number = std::bit_cast<double>(bits * 0x9E3779B97F4A7C15);
    RC_PRE(std::isfinite(number));
    RC_ASSERT(parse_number<double>(text_of<double>(append_java_number, number)) == number);
    RC_ASSERT(parse_number<double>(text_of(append_mysql_number, number)) == number);
  }));
}

TEST(BinaryText, MatchesRfc4648) {
  EXPECT_EQ(text_of(append_base64, "fooba"), "Zm9vYmE=");
  EXPECT_EQ(text_of(append_base64, "f"), "Zg==");
  EXPECT_EQ(text_of(append_base64_url, "\xFB\xFF"), "-_8=");
  EXPECT_TRUE(rc::check(
      [](const std::string& bytes) { RC_ASSERT(parse_hex(text_of(append_hex, bytes)) == bytes); }));
}

TEST(Cursor, RefusesALengthPastTheEnd) {
  Cursor in("\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F");
  EXPECT_THROW(in.packed_bytes(), Error);
}

TEST(Pattern, MatchesWholeNamesWithJavasSyntax) {
  const auto patterns = parse_patterns(R"(shop\.(?!tmp).*, a{1\,2})");
  EXPECT_TRUE(matches_any(patterns, "SHOP.orders"));
  EXPECT_TRUE(matches_any(patterns, "aa"));
  EXPECT_FALSE(matches_any(patterns, "shop.tmp1"));
  EXPECT_FALSE(matches_any(patterns, "aaa"));
  EXPECT_THROW(Pattern("("), UsageError);
}

TEST(Log, NamesCannotForgeLines) {
  EXPECT_EQ(printable("a\nb\x1b[2J"), "a\\nb\\x1b[2J");
}

}  // namespace
}  // namespace binwake
