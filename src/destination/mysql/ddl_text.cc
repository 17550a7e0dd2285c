#include "destination/mysql/ddl_text.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "destination/replica/masks.h"

namespace binwake::replica {
namespace {

using Piece = DdlText::Piece;
using Pieces = std::span<Piece>;
using Kind = ddl::Token::Kind;

// Matches keywords and symbols, but not quoted names or strings with the same text.
bool matches_at(std::span<const Piece> pieces, size_t i,
                std::initializer_list<std::string_view> words) {
  if (i >= pieces.size()) {
    return false;
  }
  const ddl::Token& token = pieces[i].token;
  return (token.kind == Kind::kWord || token.kind == Kind::kSymbol) &&
         std::ranges::any_of(words,
                             [&](auto word) { return equal_ignoring_case(token.value, word); });
}

bool is_name(const Piece& piece) {
  return piece.token.kind == Kind::kWord || piece.token.kind == Kind::kQuotedName;
}

size_t after_condition(Pieces pieces, size_t i) {
  if (matches_at(pieces, i, {"IF"})) {
    return i + (matches_at(pieces, i + 1, {"NOT"}) ? 3 : 2);
  }
  return i;
}

int depth_change(std::span<const Piece> pieces, size_t i) {
  return (matches_at(pieces, i, {"("}) ? 1 : 0) - (matches_at(pieces, i, {")"}) ? 1 : 0);
}

// The contents of the parentheses that open at the start of `pieces`.
Pieces inside(Pieces pieces) {
  size_t end = 1;
  for (int depth = 1; end < pieces.size() && (depth += depth_change(pieces, end)) > 0;) {
    ++end;
  }
  return pieces.subspan(1, end - 1);
}

// The index of the first of `words` from `i` on, or else the end.
size_t find_word(std::span<const Piece> pieces, size_t i,
                 std::initializer_list<std::string_view> words) {
  while (i < pieces.size() && !matches_at(pieces, i, words)) {
    ++i;
  }
  return std::min(i, pieces.size());
}

// The names from `i` to the next closing parenthesis.
std::vector<std::string> names_from(std::span<const Piece> pieces, size_t i) {
  std::vector<std::string> names;
  for (const size_t end = find_word(pieces, i, {")"}); i < end; ++i) {
    if (is_name(pieces[i])) {
      names.push_back(pieces[i].token.value);
    }
  }
  return names;
}

// Erases the list items that `is_unwanted` picks. Returns whether any item is left.
bool filter_list(Pieces list, const std::function<bool(Pieces)>& is_unwanted) {
  bool has_any = false;
  size_t begin = 0;
  int depth = 0;
  for (size_t i = 0; i <= list.size(); ++i) {
    depth += depth_change(list, i);
    if (i < list.size() && (depth > 0 || !matches_at(list, i, {","}))) {
      continue;
    }
    const Pieces item = list.subspan(begin, i - begin);
    const bool is_kept = !item.empty() && !is_unwanted(item);
    for (Piece& piece : is_kept ? Pieces() : item) {
      piece.text.clear();
    }
    if (begin > 0 && !(is_kept && has_any)) {
      list[begin - 1].text = " ";
    }
    has_any = has_any || is_kept;
    begin = i + 1;
  }
  return has_any;
}

class Rewriter {
 public:
  Rewriter(std::vector<Piece> pieces, const DdlText::Rewrite& rewrite)
      : pieces_(std::move(pieces)), rewrite_(rewrite) {}

  std::string run() {
    size_t i = 0;
    while (i < pieces_.size() && !matches_at(pieces_, i, {"TABLE", "SEQUENCE", "ON"})) {
      ++i;
    }
    const bool is_index = matches_at(pieces_, i, {"ON"});
    const size_t body = map_table(after_condition(pieces_, i + 1), rewrite_.subject.id.database);
    const Pieces rest = Pieces(pieces_).subspan(std::min(body, pieces_.size()));
    map_other_tables(body);

    if (is_index) {
      if (is_unwanted_key(rest) || is_existing_index(pieces_)) {
        return "";
      }
      relax_key(pieces_, rest);
    } else if (matches_at(pieces_, 0, {"ALTER"})) {
      if (!filter_list(rest, [&](Pieces clause) { return is_unwanted_clause(clause); })) {
        return "";
      }
    } else if (matches_at(rest, 0, {"("}) && !matches_at(rest, 1, {"LIKE"})) {
      filter_list(inside(rest), [&](Pieces item) { return is_unwanted_item(item, false); });
    }
    relax_checks();
    std::string sql;
    for (const Piece& piece : pieces_) {
      sql += piece.text;
    }
    return std::string(trim(sql));
  }

 private:
  // Rewrites the table name at `i`. Returns the index after the name.
  size_t map_table(size_t i, const std::string& database) {
    if (i >= pieces_.size()) {
      return i;
    }
    const bool is_qualified = matches_at(pieces_, i + 1, {"."}) && i + 2 < pieces_.size();
    const size_t end = i + (is_qualified ? 3 : 1);
    const TableId id{is_qualified ? pieces_[i].token.value : database,
                     pieces_[end - 1].token.value};
    // Use the defined spelling: a source that folds case accepts any spelling, and the target may
    // not.
    const bool is_subject = !std::exchange(has_subject_, true);
    for (size_t each = i; each < end; ++each) {
      pieces_[each] = {};
    }
    pieces_[i].text =
        ' ' + rewrite_.options.naming.table(is_subject ? rewrite_.subject.id : id).to_sql();
    return end;
  }

  void map_other_tables(size_t body) {
    const size_t like = body + (matches_at(pieces_, body, {"("}) ? 1 : 0);
    if (matches_at(pieces_, like, {"LIKE"})) {
      map_table(like + 1, rewrite_.database);
    }
    for (size_t i = body; i < pieces_.size(); ++i) {
      if (matches_at(pieces_, i, {"REFERENCES"})) {
        map_table(i + 1, rewrite_.subject.id.database);
      } else if (matches_at(pieces_, i, {"TABLE"})) {
        map_table(i + 1, rewrite_.database);
      } else if (matches_at(pieces_, i, {"RENAME"}) &&
                 !matches_at(pieces_, i + 1, {"COLUMN", "INDEX", "KEY"})) {
        map_table(i + (matches_at(pieces_, i + 1, {"TO", "AS", "="}) ? 2 : 1), rewrite_.database);
      }
    }
  }

  [[nodiscard]] bool is_masked(const Piece& piece) const {
    return is_name(piece) &&
           rewrite_.options.mask_of(rewrite_.subject, piece.token.value) != nullptr;
  }

  // Only a hash in the table's key is known to be long enough.
  [[nodiscard]] bool may_repeat(const Piece& piece) const {
    return is_masked(piece) && !is_in_key(rewrite_.subject, piece.token.value);
  }

  // The constraint stays, so that later DDL can name it.
  void relax_checks() {
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (!matches_at(pieces_, i, {"CHECK"}) || !matches_at(pieces_, i + 1, {"("}) ||
          pieces_[i].text.empty()) {
        continue;
      }
      const Pieces condition = inside(Pieces(pieces_).subspan(i + 1));
      if (std::ranges::any_of(condition, [&](const Piece& each) { return is_masked(each); })) {
        for (Piece& piece : condition) {
          piece.text.clear();
        }
        condition[0].text = "1 = 1";
      }
    }
  }

  // Makes a unique `key` a plain one of the same name, if the values of one of its `parts` repeat.
  void relax_key(Pieces key, Pieces parts) const {
    const size_t unique = find_word(key, 0, {"UNIQUE", "("});
    if (!matches_at(key, unique, {"UNIQUE"}) ||
        std::ranges::none_of(parts.subspan(find_word(parts, 0, {"("})),
                             [&](const Piece& each) { return may_repeat(each); })) {
      return;
    }
    const bool says_key = matches_at(key, unique + 1, {"KEY", "INDEX"});
    key[unique].text = says_key ? "" : " KEY";
    if (!matches_at(key, 0, {"CONSTRAINT"})) {
      return;
    }
    const size_t name = unique + (says_key ? 2 : 1);
    if (unique > 1 && matches_at(key, name, {"(", "USING"})) {
      key[name - 1].text += ' ' + key[1].text;
    }
    for (Piece& piece : key.first(unique)) {
      piece.text.clear();
    }
  }

  // The same for the attribute UNIQUE. `lead` starts the item that takes its place.
  void relax_column(Pieces definition, std::string_view lead) const {
    const size_t unique = find_word(definition, 1, {"UNIQUE"});
    if (unique == definition.size() || !may_repeat(definition[0])) {
      return;
    }
    definition[unique].text.clear();
    if (matches_at(definition, unique + 1, {"KEY"})) {
      definition[unique + 1].text.clear();
    }
    definition.back().text += fmt::format(", {} ({})", lead, definition[0].text);
  }

  // Returns false for a column that is left out.
  bool map_column(Pieces pieces, size_t i) const {
    if (i >= pieces.size() || !is_name(pieces[i])) {
      return true;
    }
    const std::string& name = pieces[i].token.value;
    const std::string mapped = rewrite_.options.column_of(rewrite_.subject, name);
    if (!mapped.empty() && mapped != name) {
      pieces[i].text = ' ' + quote_name(mapped);
    }
    return !mapped.empty();
  }

  void map_after_clause(Pieces definition) const {
    if (definition.size() > 2 && matches_at(definition, definition.size() - 2, {"AFTER"}) &&
        !map_column(definition, definition.size() - 1)) {
      definition[definition.size() - 2].text.clear();
      definition.back().text.clear();
    }
  }

  // A key is dropped if any of its columns is left out. A CHECK expression stays unchanged.
  [[nodiscard]] bool is_unwanted_key(Pieces key) const {
    for (size_t i = 0; i < key.size() && !matches_at(key, i, {"CHECK"}); ++i) {
      if (matches_at(key, i, {"("})) {
        bool has_all = true;
        filter_list(inside(key.subspan(i)), [&](Pieces part) {
          has_all = map_column(part, 0) && has_all;
          return false;
        });
        return !has_all;
      }
    }
    return false;
  }

  [[nodiscard]] bool is_existing_index(std::span<const Piece> key) const {
    size_t name = 0;
    while (matches_at(key, name, {"CREATE", "UNIQUE", "FULLTEXT", "SPATIAL", "INDEX", "KEY"})) {
      ++name;
    }
    return name > 0 && name < key.size() && is_name(key[name]) &&
           rewrite_.is_indexed_already(key[name].token.value);
  }

  static bool is_no_column(Pieces item, size_t i) {
    return matches_at(item, i,
                      {"PRIMARY", "UNIQUE", "KEY", "INDEX", "FULLTEXT", "SPATIAL", "FOREIGN",
                       "CONSTRAINT", "CHECK", "PARTITION"});
  }

  [[nodiscard]] bool is_unwanted_item(Pieces item, bool is_added, bool is_clause = false) const {
    if (item.empty() || matches_at(item, 0, {"PARTITION"})) {
      return false;
    }
    if (is_no_column(item, 0)) {
      relax_key(item, item);
      return is_unwanted_key(item) || (is_added && is_existing_index(item));
    }
    map_after_clause(item);
    const bool is_taken = map_column(item, 0);
    relax_column(item, is_clause ? "ADD KEY" : "KEY");
    return !is_taken || (is_added && rewrite_.is_added_already(item[0].token.value));
  }

  [[nodiscard]] bool is_unwanted_clause(Pieces clause) const {
    const bool says_column = matches_at(clause, 1, {"COLUMN"});
    const size_t name = std::min(after_condition(clause, says_column ? 2 : 1), clause.size());
    if (matches_at(clause, 0, {"ADD"})) {
      const Pieces added = clause.subspan(name);
      const auto is_unwanted = [&](Pieces item) { return is_unwanted_item(item, true); };
      return matches_at(added, 0, {"("}) ? !filter_list(inside(added), is_unwanted)
                                         : is_unwanted_item(added, true, true);
    }
    const bool is_on_column = matches_at(clause, 0, {"DROP", "MODIFY", "CHANGE", "ALTER"})
                                  ? !is_no_column(clause, name)
                                  : matches_at(clause, 0, {"RENAME"}) && says_column;
    if (!is_on_column) {
      return false;
    }
    if (matches_at(clause, 0, {"CHANGE", "RENAME"})) {
      map_column(clause, name + (matches_at(clause, 0, {"RENAME"}) ? 2 : 1));
    }
    map_after_clause(clause);
    const bool is_taken = map_column(clause, name);
    const size_t definition = name + (matches_at(clause, 0, {"CHANGE"}) ? 1 : 0);
    relax_column(clause.subspan(std::min(definition, clause.size())), "ADD KEY");
    return !is_taken;
  }

  std::vector<Piece> pieces_;
  const DdlText::Rewrite& rewrite_;
  bool has_subject_ = false;
};

}  // namespace

DdlText::DdlText(std::string_view sql, const ddl::Dialect& dialect) {
  ddl::Lexer lexer(sql, dialect);
  size_t end = 0;
  for (ddl::Token token = lexer.next(); token.kind != Kind::kEnd; token = lexer.next()) {
    std::string text = token.begin > end ? " " : "";
    text += sql.substr(token.begin, token.end - token.begin);
    end = token.end;
    pieces_.push_back({std::move(token), std::move(text)});
  }
  while (matches_at(pieces_, pieces_.size() - 1, {";"})) {
    pieces_.pop_back();
  }
  // MySQL logs CREATE TABLE ... SELECT with these words, and then its rows.
  if (matches_at(pieces_, pieces_.size() - 2, {"START"}) &&
      matches_at(pieces_, pieces_.size() - 1, {"TRANSACTION"})) {
    pieces_.resize(pieces_.size() - 2);
  }
}

std::string DdlText::rewritten(const Rewrite& rewrite) const {
  return Rewriter(pieces_, rewrite).run();
}

std::vector<DdlText::ForeignKey> DdlText::foreign_keys(const std::string& database) const {
  std::vector<ForeignKey> keys;
  std::vector<std::string> columns;
  for (size_t i = 0; i + 1 < pieces_.size(); ++i) {
    if (matches_at(pieces_, i, {"FOREIGN"})) {
      columns = names_from(pieces_, find_word(pieces_, i, {"("}));
    } else if (matches_at(pieces_, i, {"REFERENCES"})) {
      const bool is_qualified = matches_at(pieces_, i + 2, {"."}) && i + 3 < pieces_.size();
      size_t next = i + (is_qualified ? 4 : 2);
      ForeignKey key{
          std::exchange(columns, {}),
          {is_qualified ? pieces_[i + 1].token.value : database, pieces_[next - 1].token.value}};
      if (matches_at(pieces_, next, {"("})) {
        key.parent_columns = names_from(pieces_, next);
        next = find_word(pieces_, next, {")"}) + 1;
      }
      const size_t action = find_word(pieces_, next, {"CASCADE", "SET", ",", ")"});
      key.cascades = matches_at(pieces_, action, {"CASCADE", "SET"});
      keys.push_back(std::move(key));
    }
  }
  return keys;
}

std::vector<std::string> DdlText::partitioning_names() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    if (!matches_at(pieces_, i, {"PARTITION", "SUBPARTITION"}) ||
        !matches_at(pieces_, i + 1, {"BY"})) {
      continue;
    }
    size_t at = find_word(pieces_, i, {"("}) + 1;
    for (int depth = 1; at < pieces_.size() && (depth += depth_change(pieces_, at)) > 0; ++at) {
      if (is_name(pieces_[at])) {
        names.push_back(pieces_[at].token.value);
      }
    }
  }
  return names;
}

std::string DdlText::option(std::string_view keyword) const {
  for (size_t i = 0; i + 1 < pieces_.size(); ++i) {
    if (matches_at(pieces_, i, {keyword})) {
      const size_t value = i + (matches_at(pieces_, i + 1, {"="}) ? 2 : 1);
      return value < pieces_.size() ? pieces_[value].token.value : "";
    }
  }
  return "";
}

bool DdlText::starts_with(std::string_view keyword) const {
  return matches_at(pieces_, 0, {keyword});
}

std::string shown_ddl(std::string_view sql) {
  constexpr size_t kShownMax = 300;
  std::string shown;
  size_t end = 0;
  bool awaits_secret = false;
  try {
    ddl::Lexer lexer(sql, {});
    for (ddl::Token token = lexer.next(); token.kind != Kind::kEnd; token = lexer.next()) {
      const bool is_secret = awaits_secret && token.kind == Kind::kString;
      shown += token.begin > end && end > 0 ? " " : "";
      shown += is_secret ? "'...'" : sql.substr(token.begin, token.end - token.begin);
      end = token.end;
      awaits_secret = (awaits_secret && token.value == "=") ||
                      equal_ignoring_case(token.value, "PASSWORD") ||
                      equal_ignoring_case(token.value, "CONNECTION");
    }
  } catch (const Error&) {
    shown += " ...";  // the rest needs another sql_mode
  }
  return shown.size() <= kShownMax ? shown : valid_utf8(shown.substr(0, kShownMax)) + "...";
}

}  // namespace binwake::replica
