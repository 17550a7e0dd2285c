#include "model/table.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "base/text.h"
#include "base/unicode.h"

namespace binwake {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

}  // namespace

bool is_integer(ColumnType type) {
  return type >= ColumnType::kTinyInt && type <= ColumnType::kBigInt;
}

bool may_be_left_out(ColumnType type) {
  return type == ColumnType::kText || type == ColumnType::kBlob || type == ColumnType::kJson;
}

bool has_charset(ColumnType type) {
  using enum ColumnType;
  return type == kChar || type == kVarChar || type == kText || type == kEnum || type == kSet;
}

std::string TableId::to_sql() const {
  return quote(database, '`') + '.' + quote(name, '`');
}

std::optional<size_t> Table::find_column(std::string_view name) const {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (same_column_name(columns[i].name, name)) {
      return i;
    }
  }
  return std::nullopt;
}

std::string fold_name(std::string_view name) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (is_ascii(name) || unicode == nullptr) {
    return to_lower(name);
  }
  Buffer folded;
  while (!name.empty()) {
    append_utf8(folded, towlower_l(take_utf8(name).value_or(kReplacementCharacter), unicode));
  }
  return folded.str();
}

bool same_column_name(std::string_view a, std::string_view b) {
  if (is_ascii(a) && is_ascii(b)) {
    return equal_ignoring_case(a, b);
  }
  return fold_name(a) == fold_name(b);
}

}  // namespace binwake
