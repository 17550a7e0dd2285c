#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace binwake {

// A regular expression in Java's syntax that has to match a whole name.
class Pattern {
 public:
  // Throws UsageError for an expression that does not compile.
  explicit Pattern(std::string_view expression, bool ignore_case = true);
  static Pattern literal(std::string_view text, bool ignore_case);

  [[nodiscard]] bool matches(std::string_view name) const;
  // What each group matched, from the first on, or nothing if the name does not match.
  [[nodiscard]] std::optional<std::vector<std::string>> groups(std::string_view name) const;
  [[nodiscard]] const std::string& expression() const { return expression_; }
  // For messages: the user's own text, where the expression was made from that.
  [[nodiscard]] const std::string& written() const {
    return written_.empty() ? expression_ : written_;
  }
  [[nodiscard]] Pattern written_as(std::string text) const;

 private:
  std::string expression_;
  std::string written_;
  std::shared_ptr<void> code_;
};

// A comma-separated list, in which `\,` is a comma inside an expression.
std::vector<Pattern> parse_patterns(std::string_view list, bool ignore_case = true);

bool matches_any(const std::vector<Pattern>& patterns, std::string_view name);

// Java's Matcher.replaceFirst, for the texts that an expression matches whole.
class Substitution {
 public:
  // The replacement names groups as $1 or ${name}. Throws UsageError.
  Substitution(std::string_view expression, std::string_view replacement);

  [[nodiscard]] std::optional<std::string> apply(const std::string& text) const;

 private:
  struct Piece {
    std::string text;
    std::optional<size_t> group;
  };

  size_t take_group(std::string_view& replacement) const;

  Pattern whole_;
  std::shared_ptr<void> code_;
  std::vector<Piece> pieces_;
};

}  // namespace binwake
