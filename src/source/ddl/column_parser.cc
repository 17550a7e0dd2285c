#include "source/ddl/column_parser.h"

#include "base/text.h"
#include "model/charset.h"
#include "model/sql_string.h"
#include "model/type_names.h"

namespace binwake::ddl {
namespace {

using Kind = Token::Kind;

bool accept_current_time(TokenStream& in) {
  if (!in.accept_any({"CURRENT_TIMESTAMP", "NOW", "LOCALTIMESTAMP", "LOCALTIME"})) {
    return false;
  }
  if (in.at("(")) {
    in.skip();
  }
  return true;
}

std::string bytes_of(const Token& literal) {
  const size_t digits_per_byte = literal.kind == Kind::kHex ? 2 : 8;
  std::string digits = literal.value;
  digits.insert(0, (digits_per_byte - (digits.size() % digits_per_byte)) % digits_per_byte, '0');
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += digits_per_byte) {
    uint8_t byte = 0;
    std::from_chars(&digits[i], &digits[i] + digits_per_byte, byte, digits_per_byte == 2 ? 16 : 2);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// MariaDB takes a call or another column as a default, with no parentheses round it.
bool skip_bare_expression(TokenStream& in) {
  const Kind next = in.peek(1).kind;
  const bool is_literal = next == Kind::kString || next == Kind::kHex || next == Kind::kBits;
  const bool is_name = in.peek().kind == Kind::kQuotedName || in.peek().kind == Kind::kWord;
  if (!is_name || is_literal) {
    return false;
  }
  if (in.accept_any({"NEXT VALUE FOR", "PREVIOUS VALUE FOR"})) {
    in.table_name();
    return true;
  }
  in.take();
  if (in.at("(")) {
    in.skip();
  }
  return true;
}

// Collects the names in the next parenthesized group, without consuming it.
void add_names_in_group(TokenStream& in, std::vector<std::string>& names) {
  int depth = 0;
  for (size_t i = 0; in.at("(") && (i == 0 || depth > 0) && in.peek(i).kind != Kind::kEnd; ++i) {
    const Token& token = in.peek(i);
    if (token.kind == Kind::kSymbol) {
      depth += int{token.value == "("} - int{token.value == ")"};
    } else if (token.kind == Kind::kQuotedName ||
               (token.kind == Kind::kWord && in.peek(i + 1).value != "(")) {
      names.push_back(token.value);
    }
  }
}

class ColumnParser {
 public:
  ColumnParser(TokenStream& in, TableElements& elements) : in_(in), elements_(elements) {}

  ColumnDefinition parse(std::string name) {
    column_.name = std::move(name);
    read_type();
    while (!in_.at_item_end() && !in_.at_any({"FIRST", "AFTER", "PARTITION", "REMOVE"})) {
      if (!read_charset() && !read_value_rule() && !read_key() && !skip_neutral_attribute()) {
        in_.fail("an attribute of column " + column_.name);
      }
    }
    column_.type_name += binary_collation_ ? " BINARY" : "";
    definition_.is_printed =
        !column_.labels.empty() && (!in_.context().is_logged || in_.is_printed_by_server());
    return definition_;
  }

 private:
  void read_type() {
    // The prefix asks for a type's usual meaning, whatever the sql_mode.
    const Dialect dialect = in_.accept("MARIADB_SCHEMA .") ? Dialect() : in_.context().dialect;
    std::string words;
    for (size_t i = 0; i < 3 && in_.peek(i).kind == Kind::kWord; ++i) {
      words += to_upper(in_.peek(i).value) + ' ';
    }
    const TypeName* spelling = find_type_name(words);
    if (spelling == nullptr) {
      in_.fail("the type of column " + column_.name);
    }
    in_.expect(spelling->name);
    column_.type_name = spelling->name;
    column_.type = spelling->type;
    if ((dialect.date_has_time && column_.type == ColumnType::kDate) ||
        (dialect.timestamp_is_datetime && column_.type == ColumnType::kTimestamp)) {
      column_.type_name = "DATETIME";
      column_.type = ColumnType::kDateTime;
    }
    if (spelling->is_national()) {
      column_.charset = "utf8";
    }
    if (spelling->name == "REAL") {
      in_.accept("PRECISION");
      column_.type_name = in_.context().dialect.real_is_float ? "FLOAT" : "REAL";
    }
    if (spelling->name == "JSON" && in_.context().dialect.is_mariadb) {
      column_.type = ColumnType::kText;
      column_.charset = "utf8mb4";
    }
    if (spelling->name == "SERIAL") {
      column_.type_name = "BIGINT UNSIGNED";
      make_serial();
    }
    read_dimensions();
    read_sign();
  }

  void read_dimensions() {
    const bool has_labels = column_.type == ColumnType::kEnum || column_.type == ColumnType::kSet;
    if (has_labels) {
      in_.expect("(");
      do {
        read_label();
      } while (in_.accept(","));
      in_.expect(")");
    } else if (in_.accept("(")) {
      column_.length = in_.integer();
      if (in_.accept(",")) {
        column_.scale = in_.integer();
      }
      in_.expect(")");
    }
    if (column_.type == ColumnType::kDecimal) {
      column_.length = column_.length.value_or(0) == 0 ? 10 : column_.length;
      column_.scale = column_.scale.value_or(0);
    } else if (column_.type == ColumnType::kBit) {
      // MariaDB takes BIT(0) for BIT(1).
      column_.length = std::max(column_.length.value_or(1), 1);
    } else if (column_.type_name == "NCHAR") {
      column_.length = column_.length.value_or(1);
    }
  }

  void read_label() {
    const std::string& connection = in_.context().connection_charset;
    const bool is_number = in_.peek().kind == Kind::kHex || in_.peek().kind == Kind::kBits;
    std::string label = is_number ? bytes_of(in_.take()) : in_.string();
    if (is_number || connection == "binary") {
      definition_.raw_labels.push_back(column_.labels.size());
    } else if (!connection.empty()) {
      const Charset& charset = Charset::named(connection);
      label = charset.to_utf8(charset.from_utf8(label));
    }
    column_.labels.push_back(std::move(label));
  }

  void read_sign() {
    std::string sign;
    while (in_.at_any({"SIGNED", "UNSIGNED", "ZEROFILL"})) {
      const std::string word = to_upper(in_.take().value);
      if (word == "ZEROFILL") {
        sign = " UNSIGNED ZEROFILL";
      } else if (!sign.starts_with(" UNSIGNED")) {
        sign = ' ' + word;
      }
    }
    column_.type_name += sign;
  }

  bool read_charset() {
    if (const auto charset = accept_charset(in_)) {
      column_.charset = *charset;
    } else if (const auto collated = accept_collation(in_)) {
      if (column_.charset.empty() && has_charset(column_.type) && collated != kDefaultCharset) {
        column_.charset = *collated;
      }
    } else if (in_.accept("BINARY")) {
      binary_collation_ = true;
    } else if (in_.accept("ASCII")) {
      column_.charset = "latin1";
    } else if (in_.accept("UNICODE")) {
      column_.charset = "ucs2";
    } else if (in_.accept("BYTE")) {
      column_.charset = "binary";
    } else {
      return false;
    }
    return true;
  }

  bool read_value_rule() {
    if (in_.at_any({"NOT NULL", "NULL"})) {
      column_.nullable = !in_.accept("NOT");
      in_.expect("NULL");
      definition_.states_nullability = true;
    } else if (in_.accept("DEFAULT")) {
      column_.has_default = true;
      add_names_in_group(in_, definition_.operands);
      column_.default_text = parse_default(in_);
    } else if (in_.accept_any({"GENERATED ALWAYS AS", "AS"})) {
      add_names_in_group(in_, definition_.operands);
      in_.skip();
    } else if (in_.accept("ON UPDATE")) {
      // Debezium's MariaDB connector ignores ON UPDATE.
      column_.set_by_server = accept_current_time(in_) && !in_.context().dialect.is_mariadb;
    } else if (in_.accept("AUTO_INCREMENT")) {
      column_.set_by_server = true;
      column_.nullable = false;
    } else if (in_.accept("SERIAL DEFAULT VALUE")) {
      make_serial();
    } else if (in_.at_any({"VISIBLE", "INVISIBLE"})) {
      column_.invisible = in_.at("INVISIBLE");
      in_.take();
    } else if (in_.accept("COMMENT")) {
      column_.comment = in_.string();
    } else {
      return false;
    }
    return true;
  }

  bool read_key() {
    if (in_.accept_any({"PRIMARY KEY", "KEY"})) {
      add_key(true);
    } else if (in_.accept_any({"UNIQUE KEY", "UNIQUE"})) {
      add_key(false);
    } else if (in_.accept("REFERENCES")) {
      parse_reference(in_, {column_.name}, elements_);
    } else {
      return false;
    }
    return true;
  }

  // Skips an attribute that does not affect how a row is logged.
  bool skip_neutral_attribute() {
    if (in_.accept_any({"CHECK", "COLUMN_FORMAT", "STORAGE", "SRID"})) {
      in_.skip();
    } else if (in_.accept_any({"ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE"})) {
      in_.accept("=");
      in_.skip();
    } else if (in_.accept_any({"COMPRESSED", "REF_SYSTEM_ID"})) {
      if (in_.accept("=")) {
        in_.skip();
      }
    } else if (in_.accept("CONSTRAINT")) {
      if (!in_.at("CHECK")) {
        in_.name();
      }
    } else {
      return in_.accept_any(
          {"VIRTUAL", "STORED", "PERSISTENT", "NOT SECONDARY", "NOT ENFORCED", "ENFORCED"});
    }
    return true;
  }

  void make_serial() {
    column_.nullable = false;
    column_.set_by_server = true;
    add_key(false);
  }

  void add_key(bool primary) {
    elements_.keys.push_back({.primary = primary, .columns = {column_.name}, .in_column = true});
    if (!primary) {
      elements_.indexes.push_back({.columns = {column_.name}, .is_unique = true});
    }
  }

  TokenStream& in_;
  TableElements& elements_;
  ColumnDefinition definition_;
  Column& column_ = definition_.column;
  bool binary_collation_ = false;
};

}  // namespace

ColumnDefinition parse_column(TokenStream& in, std::string name, TableElements& elements) {
  return ColumnParser(in, elements).parse(std::move(name));
}

std::optional<std::string> parse_default(TokenStream& in) {
  if (in.at("(") || in.at("NULL")) {
    in.skip();
    return std::nullopt;
  }
  if (accept_current_time(in)) {
    return std::string(kCurrentTime);
  }
  if (in.at_any({"TRUE", "FALSE"})) {
    return in.take().value;
  }
  if (skip_bare_expression(in)) {
    return std::nullopt;
  }
  const std::string sign = in.at_any({"-", "+"}) ? in.take().value : "";
  if (in.peek().kind == Kind::kWord) {
    in.take();  // a character set's introducer, or DATE, TIME or TIMESTAMP
  }
  switch (in.peek().kind) {
    case Kind::kString:
      return sign + escape_sql_string(in.string());
    case Kind::kNumber:
    case Kind::kHex:
    case Kind::kBits:
      return sign + in.take().value;
    default:
      in.fail("a default value");
  }
}

void parse_reference(TokenStream& in, std::vector<std::string> columns, TableElements& elements) {
  using enum Cascade::Action;
  Cascade cascade{in.table_name(), std::move(columns)};
  if (in.accept("(")) {
    for (bool has_more = true; has_more; has_more = in.accept(",")) {
      cascade.parent_columns.push_back(in.name());
      while (!in.at_any({",", ")"})) {
        in.skip();
      }
    }
    in.expect(")");
  }
  if (in.accept("MATCH")) {
    in.skip();
  }
  while (in.at_any({"ON DELETE", "ON UPDATE"})) {
    Cascade::Action& action = in.at("ON DELETE") ? cascade.on_delete : cascade.on_update;
    in.accept_any({"ON DELETE", "ON UPDATE"});
    // InnoDB takes SET DEFAULT for RESTRICT.
    if (in.accept("CASCADE")) {
      action = kCascade;
    } else if (in.accept("SET NULL")) {
      action = kSetNull;
    } else if (!in.accept_any({"RESTRICT", "NO ACTION", "SET DEFAULT"})) {
      in.fail("a foreign key's action");
    }
  }
  if (cascade.on_delete != kNone || cascade.on_update != kNone) {
    elements.cascades.push_back(std::move(cascade));
  }
}

std::optional<std::string> accept_charset(TokenStream& in) {
  if (!in.accept_any({"CHARACTER SET", "CHAR SET", "CHARSET"})) {
    return std::nullopt;
  }
  in.accept("=");
  return to_lower(in.name_or_string());
}

std::optional<std::string> accept_collation(TokenStream& in) {
  if (!in.accept("COLLATE")) {
    return std::nullopt;
  }
  in.accept("=");
  // MariaDB's uca1400 collations go with whichever character set is in force.
  const std::string charset = charset_of_collation(in.name_or_string());
  return charset == "uca1400" ? std::string(kDefaultCharset) : charset;
}

}  // namespace binwake::ddl
