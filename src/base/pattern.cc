#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace binwake {
namespace {

using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

MatchData new_match_data(const pcre2_code* code) {
  return {pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free};
}

std::string pcre_message(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

}  // namespace

Pattern::Pattern(std::string_view expression, bool ignore_case) : expression_(expression) {
  const uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ANCHORED |
                           PCRE2_ENDANCHORED | (ignore_case ? PCRE2_CASELESS : 0);
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression_.data()),
                                   expression_.size(), options, &error, &offset, nullptr);
  if (code == nullptr) {
    throw UsageError("'{}' is not a regular expression: {} at character {}", expression,
                     pcre_message(error), offset);
  }
  code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
}

Pattern Pattern::literal(std::string_view text, bool ignore_case) {
  std::string expression;
  for (const char c : text) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos) {
      expression += '\\';
    }
    expression += c;
  }
  return Pattern(expression, ignore_case);
}

Pattern Pattern::written_as(std::string text) const {
  Pattern copy = *this;
  copy.written_ = std::move(text);
  return copy;
}

bool Pattern::matches(std::string_view name) const {
  return groups(name).has_value();
}

std::optional<std::vector<std::string>> Pattern::groups(std::string_view name) const {
  auto* code = static_cast<pcre2_code*>(code_.get());
  const MatchData match = new_match_data(code);
  const std::string subject(name);
  const int result = pcre2_match(code, reinterpret_cast<PCRE2_SPTR>(subject.data()), subject.size(),
                                 0, 0, match.get(), nullptr);
  if (result == PCRE2_ERROR_NOMATCH) {
    return std::nullopt;
  }
  if (result < 0) {
    throw Error("cannot match '{}' against '{}': {}. Simplify the expression.", name, expression_,
                pcre_message(result));
  }
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  std::vector<std::string> parts(pcre2_get_ovector_count(match.get()) - 1);
  for (size_t i = 1; i < static_cast<size_t>(result); ++i) {
    if (bounds[2 * i] != PCRE2_UNSET) {
      parts[i - 1] = subject.substr(bounds[2 * i], bounds[(2 * i) + 1] - bounds[2 * i]);
    }
  }
  return parts;
}

std::vector<Pattern> parse_patterns(std::string_view list, bool ignore_case) {
  std::vector<std::string> expressions(1);
  for (const char c : list) {
    if (c != ',') {
      expressions.back() += c;
    } else if (expressions.back().ends_with('\\')) {
      expressions.back().back() = ',';
    } else {
      expressions.emplace_back();
    }
  }
  std::vector<Pattern> patterns;
  for (const std::string& expression : expressions) {
    if (!trim(expression).empty()) {
      patterns.emplace_back(trim(expression), ignore_case);
    }
  }
  return patterns;
}

bool matches_any(const std::vector<Pattern>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const Pattern& each) { return each.matches(name); });
}

Substitution::Substitution(std::string_view expression, std::string_view replacement)
    : whole_(expression, false), pieces_(1) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  const std::string& text = whole_.expression();
  code_ = std::shared_ptr<pcre2_code>(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(),
                    PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr),
      pcre2_code_free);
  while (!replacement.empty()) {
    if (replacement[0] == '$') {
      pieces_.back().group = take_group(replacement);
      pieces_.emplace_back();
      continue;
    }
    replacement.remove_prefix(replacement[0] == '\\' && replacement.size() > 1 ? 1 : 0);
    pieces_.back().text += replacement[0];
    replacement.remove_prefix(1);
  }
}

size_t Substitution::take_group(std::string_view& replacement) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  replacement.remove_prefix(1);
  if (const size_t end = replacement.find('}');
      replacement.starts_with('{') && end != std::string_view::npos) {
    const std::string name(replacement.substr(1, end - 1));
    replacement.remove_prefix(end + 1);
    const int group =
        pcre2_substring_number_from_name(code, reinterpret_cast<PCRE2_SPTR>(name.c_str()));
    if (group < 0) {
      throw UsageError("the replacement has ${{{}}}, and the expression has no such group", name);
    }
    return static_cast<size_t>(group);
  }
  uint32_t groups = 0;
  pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
  // Takes digits for as long as the number still names a group.
  std::optional<size_t> group;
  for (; !replacement.empty() && is_digit(replacement[0]); replacement.remove_prefix(1)) {
    const size_t longer = (group.value_or(0) * 10) + static_cast<size_t>(replacement[0] - '0');
    if (longer > groups) {
      break;
    }
    group = longer;
  }
  if (!group) {
    throw UsageError("the replacement has a $ that names none of the expression's {} groups",
                     groups);
  }
  return *group;
}

std::optional<std::string> Substitution::apply(const std::string& text) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  const MatchData match = new_match_data(code);
  // The first match may cover only part of the text, and the text around it is then kept.
  if (!whole_.matches(text) || pcre2_match(code, reinterpret_cast<PCRE2_SPTR>(text.c_str()),
                                           text.size(), 0, 0, match.get(), nullptr) < 0) {
    return std::nullopt;
  }
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
  std::string result = text.substr(0, bounds[0]);
  for (const Piece& piece : pieces_) {
    result += piece.text;
    if (const PCRE2_SIZE* group = bounds + (2 * piece.group.value_or(0));
        piece.group && group[0] != PCRE2_UNSET) {
      result.append(text, group[0], group[1] - group[0]);
    }
  }
  return result.append(text, bounds[1]);
}

}  // namespace binwake
