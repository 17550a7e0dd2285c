#include "source/ddl/lexer.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/sql_string.h"

namespace binwake::ddl {
namespace {

using Kind = Token::Kind;

bool is_name_byte(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

bool is_literal(std::string_view word, std::string_view prefix, std::string_view digits) {
  return word.size() > prefix.size() && word.starts_with(prefix) &&
         word.find_first_not_of(digits, prefix.size()) == std::string_view::npos;
}

}  // namespace

void Dialect::set_sql_mode(uint64_t sql_mode) {
  real_is_float = (sql_mode & 0x1) != 0;
  date_has_time = is_mariadb && (sql_mode & 0x200) != 0;
  timestamp_is_datetime = (sql_mode & 0x1000) != 0;
  ansi_quotes = (sql_mode & 0x4) != 0;
  backslash_escapes = (sql_mode & 0x100000) == 0;
}

char Lexer::peek(size_t ahead) const {
  return place_ + ahead < sql_.size() ? sql_[place_ + ahead] : '\0';
}

bool Lexer::at(std::string_view text) const {
  return sql_.substr(place_).starts_with(text);
}

void Lexer::skip_while(bool (*belongs)(char)) {
  while (belongs(peek())) {
    ++place_;
  }
}

Token Lexer::next() {
  skip_blanks();
  Token token{.begin = place_};
  const char c = peek();
  // In `db.1e3`, the dot starts no number and what follows it is a name.
  const bool is_qualifier = c == '.' && place_ == name_end_;
  const bool starts_number = is_digit(c) || (c == '.' && is_digit(peek(1)));
  if (place_ >= sql_.size()) {
    token.kind = Kind::kEnd;
  } else if (c == '`' || (c == '"' && dialect_.ansi_quotes)) {
    token.kind = Kind::kQuotedName;
    token.value = read_quoted(false);
  } else if (c == '\'' || c == '"') {
    token.kind = Kind::kString;
    token.value = read_quoted(dialect_.backslash_escapes);
  } else if (starts_number && !is_qualifier && place_ != qualified_name_start_) {
    read_from_digit(token);
  } else if (is_name_byte(c)) {
    read_word(token);
  } else {
    token.kind = Kind::kSymbol;
    token.value = std::string(1, sql_[place_++]);
  }
  if (is_qualifier) {
    qualified_name_start_ = place_;
  }
  if (token.kind == Kind::kWord || token.kind == Kind::kQuotedName) {
    name_end_ = place_;
  }
  token.end = place_;
  return token;
}

void Lexer::skip_blanks() {
  while (true) {
    skip_while(is_space);
    if (peek() == '#' || (at("--") && static_cast<unsigned char>(peek(2)) <= ' ')) {
      place_ = std::min(sql_.find('\n', place_), sql_.size());
    } else if (at("/*")) {
      enter_comment();
    } else if (in_versioned_comment_ && at("*/")) {
      place_ += 2;
      in_versioned_comment_ = false;
    } else {
      return;
    }
  }
}

void Lexer::enter_comment() {
  place_ += 2;
  const bool is_mariadbs = dialect_.is_mariadb && at("M!");
  place_ += is_mariadbs ? 1 : 0;
  if (peek() != '!') {
    skip_comment_body();
    return;
  }
  ++place_;
  size_t digits = 0;
  while (digits < 6 && is_digit(peek(digits))) {
    ++digits;
  }
  // A version has five digits, or six with a space after them.
  if (digits == 6 && !is_space(peek(digits)) && !dialect_.is_mariadb) {
    digits = 5;
  }
  if (digits >= 5) {
    const uint32_t version = parse_number<uint32_t>(sql_.substr(place_, digits)).value_or(0);
    place_ += digits;
    // MariaDB skips comments that are meant for MySQL 5.7 and later.
    const bool is_mysqls =
        dialect_.is_mariadb && !is_mariadbs && version >= 50700 && version <= 99999;
    if (version > dialect_.server_version || is_mysqls) {
      skip_comment_body();
      return;
    }
  }
  in_versioned_comment_ = saw_versioned_comment_ = true;
}

void Lexer::skip_comment_body() {
  const size_t end = sql_.find("*/", place_);
  if (end == std::string_view::npos) {
    throw Error("a comment never closes");
  }
  place_ = end + 2;
}

std::string Lexer::read_quoted(bool has_escapes) {
  const char mark = sql_[place_++];
  const size_t start = place_;
  while (place_ < sql_.size()) {
    if ((peek() == '\\' && has_escapes) || (peek() == mark && peek(1) == mark)) {
      place_ += 2;
    } else if (sql_[place_++] == mark) {
      return unescape_sql_string(sql_.substr(start, place_ - 1 - start), mark, has_escapes);
    }
  }
  place_ = sql_.size();
  throw Error("a quote never closes");
}

void Lexer::read_word(Token& token) {
  skip_while(is_name_byte);
  token.kind = Kind::kWord;
  token.value = sql_.substr(token.begin, place_ - token.begin);
  const std::string prefix = peek() == '\'' ? to_lower(token.value) : "";
  if (prefix == "n") {
    token.kind = Kind::kString;
    token.value = read_quoted(dialect_.backslash_escapes);
  } else if (prefix == "x" || prefix == "b") {
    token.kind = prefix == "x" ? Kind::kHex : Kind::kBits;
    token.value = read_quoted(false);
  }
}

// A number, or a name such as 2nd_bin.
void Lexer::read_from_digit(Token& token) {
  skip_while(is_digit);
  bool is_number = peek() == '.';
  if (is_number) {
    ++place_;
    skip_while(is_digit);
  }
  const size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
  if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
    place_ += 1 + sign;
    skip_while(is_digit);
    is_number = true;
  }
  if (is_number || !is_name_byte(peek())) {
    token.kind = Kind::kNumber;
    token.value = sql_.substr(token.begin, place_ - token.begin);
    return;
  }
  read_word(token);
  const bool is_hex = is_literal(token.value, "0x", "0123456789abcdefABCDEF");
  if (is_hex || is_literal(token.value, "0b", "01")) {
    token.kind = is_hex ? Kind::kHex : Kind::kBits;
    token.value.erase(0, 2);
  }
}

const Token& TokenStream::peek(size_t ahead) {
  while (ahead_.size() <= ahead) {
    ahead_.push_back(lexer_.next());
  }
  return ahead_[ahead];
}

Token TokenStream::take() {
  if (peek().kind == Kind::kEnd) {
    fail("more");
  }
  Token token = std::move(ahead_.front());
  ahead_.pop_front();
  taken_end_ = token.end;
  return token;
}

bool TokenStream::at(std::string_view words) {
  for (size_t ahead = 0; !words.empty(); ++ahead) {
    const std::string_view word = words.substr(0, words.find(' '));
    const Token& token = peek(ahead);
    const bool is_bare = token.kind == Kind::kWord || token.kind == Kind::kSymbol;
    if (!is_bare || !equal_ignoring_case(token.value, word)) {
      return false;
    }
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return true;
}

bool TokenStream::at_any(std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view words) { return at(words); });
}

bool TokenStream::accept(std::string_view words) {
  if (!at(words)) {
    return false;
  }
  for (auto count = std::ranges::count(words, ' '); count >= 0; --count) {
    take();
  }
  return true;
}

bool TokenStream::accept_any(std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view words) { return accept(words); });
}

void TokenStream::expect(std::string_view words) {
  if (!accept(words)) {
    fail(words);
  }
}

std::string TokenStream::name() {
  if (peek().kind != Kind::kWord && peek().kind != Kind::kQuotedName) {
    fail("a name");
  }
  return take().value;
}

std::string TokenStream::name_or_string() {
  return peek().kind == Kind::kString ? take().value : name();
}

std::string TokenStream::database_name() {
  return context_.fold_table_names ? fold_name(name()) : name();
}

TableId TokenStream::table_name() {
  accept(".");
  std::string first = database_name();
  if (accept(".")) {
    return {std::move(first), database_name()};
  }
  const std::string& current = context_.database;
  return {context_.fold_table_names ? fold_name(current) : current, std::move(first)};
}

std::string TokenStream::string() {
  if (peek().kind != Kind::kString) {
    fail("a string");
  }
  std::string value;
  while (peek().kind == Kind::kString) {
    value += take().value;
  }
  return value;
}

int TokenStream::integer() {
  const auto number = parse_number<double>(peek().value);
  if (peek().kind != Kind::kNumber || !number) {
    fail("a number");
  }
  take();
  return static_cast<int>(std::min<double>(*number, INT32_MAX));
}

void TokenStream::skip() {
  size_t depth = 0;
  do {
    if (at("(")) {
      ++depth;
    } else if (at(")") && depth > 0) {
      --depth;
    }
    take();
  } while (depth > 0);
}

void TokenStream::skip_item() {
  while (!at_item_end()) {
    skip();
  }
}

void TokenStream::skip_to_end() {
  while (!at_end()) {
    skip();
  }
}

void TokenStream::fail(std::string_view expected) {
  const Token& token = peek();
  // A string may be a secret, so it is never quoted back.
  if (token.kind == Kind::kEnd || token.kind == Kind::kString) {
    throw Error("expected {} at byte {}", expected, token.begin);
  }
  throw Error("expected {} at byte {}, and found '{}'", expected, token.begin,
              token.value.substr(0, 64));
}

std::string_view TokenStream::text_since(size_t begin) const {
  return sql_.substr(begin, std::max(begin, taken_end_) - begin);
}

}  // namespace binwake::ddl
