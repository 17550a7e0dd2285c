#include "config/native/pipeline_file.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/yaml.h"

namespace binwake::config::native {
namespace {

bool has_line_starting(std::string_view text, const std::string& start) {
  return without_byte_order_mark(text).starts_with(start) ||
         text.find('\n' + start) != std::string_view::npos;
}

std::string describe_unknown_key(const std::string& key, Options options) {
  // Anything else may be a value whose own key is missing, and so a secret.
  static const Pattern plain_key(R"([\w.-]{1,60})");
  if (!plain_key.matches(key)) {
    return "this line has no known key. Write it as key: value, with a space after the colon";
  }
  static const Pattern password("pass(?:word|wd)?|pwd");
  static const Pattern part_of_url("user(?:name)?|host(?:name)?|port|database|db");
  if (password.matches(key)) {
    return fmt::format(
        "there is no key {}. A password goes in its URL, as in source: "
        "mysql://user:${{VARIABLE}}@host/database. Outside the API, MySQL's may also be in the "
        "variable MYSQL_PWD",
        key);
  }
  if (part_of_url.matches(key)) {
    return fmt::format(
        "there is no key {}. That goes in the URL, as in source: mysql://user@host:port/database",
        key);
  }
  std::vector<std::string> names;
  std::ranges::transform(options, std::back_inserter(names), &Option::name);
  return fmt::format(
      "there is no key {}. The nearest is {}{}", without_salt(key), nearest_word(key, names),
      key.find('.') == std::string::npos ? ""
                                         : ". A pipeline file does not take Kafka Connect's keys");
}

// The number of the first top-level line that is not `key: value`, or 0. YAML reads on from such a
// line, and so fails at a later one.
int find_line_without_key(std::string_view text) {
  static const Pattern keyless(R"((?!.*:(?:\s|$))[a-z].*\r?)");
  int number = 1;
  for (size_t start = 0; start < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (keyless.matches(text.substr(start, end - start))) {
      try {
        parse_yaml(std::string(text.substr(0, start)));
      } catch (const YAML::Exception&) {
        // The fault is earlier, or the line is inside brackets or quotes.
        return 0;
      }
      return number;
    }
    start = end + 1;
  }
  return 0;
}

// The first two come from pasting out of a web page or a chat.
std::string_view advice_on_syntax(std::string_view text, bool lacks_key) {
  if (has_line_starting(text, "```")) {
    return "Remove the lines that start with ```";
  }
  if (text.find("\u00a0") != std::string_view::npos) {
    return "The file has no-break spaces (U+00A0). Replace them with plain spaces";
  }
  if (lacks_key) {
    return "Write this line as key: value, with a colon and a space after the key";
  }
  return "Indent with spaces, and put quotes around a value that starts with * or that has ${...} "
         "inside [...]";
}

// Empty unless a whole secret is $NAME. The text is not quoted, since it may be the secret itself.
std::string_view describe_missing_braces(const Option& option, const std::string& text) {
  static const Pattern salt(R"(\$[A-Z_][A-Z0-9_]*)", false);
  static const Pattern url(R"(\w+://[^/:]*:\$[A-Z_][A-Z0-9_]*@[^@]*)", false);
  if (option.name == "mask-salt" && salt.matches(text)) {
    return "looks like a variable without braces. Write ${VARIABLE}. If that is the salt itself, "
           "put it in a file, and write ${file:PATH}";
  }
  if (option.value_name == "URL" && url.matches(text)) {
    return "has a password that looks like a variable without braces. Write ${VARIABLE}. If that "
           "is the password itself, write its $ as %24";
  }
  return "";
}

// Reader of the keys of one pipeline file.
class KeyReader {
 public:
  KeyReader(const std::string& path, Options options, Diagnostics& diagnostics)
      : path_(path), options_(options), diagnostics_(diagnostics) {}

  void read(const YAML::Node& key, const YAML::Node& node) {
    const std::string name = key.IsScalar() ? key.Scalar() : "";
    const Option* option = find_option(options_, name);
    if (option == nullptr) {
      error(key, describe_unknown_key(name, options_));
    } else if (!values.try_emplace(name).second) {
      error(key, fmt::format("{} is there twice. Keep one{}", name,
                             option->kind == Option::Kind::kList ? ", with a list of both" : ""));
    } else if (option->kind == Option::Kind::kList && node.IsSequence()) {
      if (node.size() == 0 && name == "table") {
        error(key, "table is an empty list. Name a table, or remove the key to read them all");
      }
      for (const YAML::Node& item : node) {
        add(*option, item, item.IsNull() ? key : item);
      }
    } else {
      add(*option, node, key);
    }
  }

  Values values;

 private:
  void add(const Option& option, const YAML::Node& node, const YAML::Node& place) {
    const bool is_list = option.kind == Option::Kind::kList;
    const std::string value = option.kind == Option::Kind::kFlag ? "true" : option.value_name;
    const std::string form =
        fmt::format("{}: {}{}{}", option.name, is_list ? "[" : "", value, is_list ? ", ...]" : "");
    if (node.IsNull()) {
      error(place, fmt::format("{} lacks a value. Write {}, or remove it", option.name, form));
    } else if (!node.IsScalar()) {
      error(place, fmt::format("{} has to be written as {}", option.name, form));
    } else if (node.Tag().size() > 1 && node.Tag().starts_with('!')) {
      error(place,
            fmt::format("{} starts with !, which YAML drops. Put it in quotes", option.name));
    } else if (const auto problem = describe_missing_braces(option, node.Scalar());
               !problem.empty()) {
      error(place, fmt::format("{} {}", option.name, problem));
    } else {
      values[option.name].push_back(
          {node.Scalar(), location_of(place), std::filesystem::path(path_).parent_path()});
    }
  }

  [[nodiscard]] std::string location_of(const YAML::Node& node) const {
    return fmt::format("{}:{}", path_, node.Mark().line + 1);
  }

  void error(const YAML::Node& node, std::string_view problem) {
    diagnostics_.errors.push_back(fmt::format("{}: {}", location_of(node), problem));
    diagnostics_.is_incomplete = true;
  }

  const std::string& path_;
  Options options_;
  Diagnostics& diagnostics_;
};

constexpr std::string_view kFileReference = "file:";

// `reference` is what stands between the braces.
std::string read_reference(const std::string& reference, const Value& value,
                           const Environment& environment) {
  static const Pattern variable(R"([A-Z_][A-Z0-9_]*)");
  if (reference.starts_with(kFileReference)) {
    const std::string path = value.path_of(reference.substr(kFileReference.size()));
    environment.check_path(path);
    std::string text = read_text_file(path);
    return text.erase(text.find_last_not_of('\n') + 1);
  }
  if (!variable.matches(reference)) {
    throw UsageError("write ${{VARIABLE}} or ${{file:PATH}}, or $${{ for the text ${{");
  }
  const std::optional<std::string> text = environment.variable(reference);
  if (!text) {
    throw UsageError("the variable {} is not set. Set it, or write the value here", reference);
  }
  return *text;
}

std::string fill_in(const Value& value, const Environment& environment) {
  const std::string& text = value.written;
  const size_t scheme = text.find("://");
  const size_t login_end = text.rfind('@');
  std::string filled;
  size_t done = 0;
  for (size_t at = text.find("${"); at != std::string::npos; at = text.find("${", done)) {
    filled += text.substr(done, at - done);
    if (at > done && text[at - 1] == '$') {
      filled += '{';
      done = at + 2;
      continue;
    }
    const size_t end = text.find('}', at);
    const std::string part = read_reference(
        end == std::string::npos ? "" : text.substr(at + 2, end - at - 2), value, environment);
    const bool is_in_login = scheme < at && login_end != std::string::npos && end < login_end;
    filled += is_in_login ? percent_encoded(part) : part;
    done = end + 1;
  }
  return filled + text.substr(done);
}

}  // namespace

bool is_pipeline_file(const std::string& path) {
  const std::string name = to_lower(path);
  const bool is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
  // A pipe can be read only once.
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) ||
      std::filesystem::file_size(path, error) > kConfigBytesMax) {
    return is_yaml;
  }
  const std::string text = read_small_file(path, kConfigBytesMax);
  const bool is_kubernetes = text.find("apiVersion") != std::string::npos ||
                             text.find("KafkaConnect") != std::string::npos;
  return has_line_starting(text, "source:") || (is_yaml && !is_kubernetes);
}

Values parse_pipeline_file(const std::string& text, const std::string& path, Options options,
                           Diagnostics& diagnostics) {
  std::vector<YAML::Node> documents;
  try {
    documents = parse_yaml(text);
  } catch (const YAML::Exception& error) {
    const int keyless = find_line_without_key(without_byte_order_mark(text));
    throw UsageError("{}:{}: this is not valid YAML. {}", path,
                     keyless > 0 ? keyless : line_of(error), advice_on_syntax(text, keyless > 0));
  }
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() > 1) {
    throw UsageError("{}:{}: a second pipeline starts here. Give each its own file", path,
                     documents[1].Mark().line + 1);
  }
  if (documents.empty() || !documents[0].IsMap()) {
    throw UsageError(
        "{} has no keys. A pipeline file starts with a line such as source: mysql://user@host/shop",
        path);
  }
  KeyReader reader(path, options, diagnostics);
  for (const auto& entry : documents[0]) {
    reader.read(entry.first, entry.second);
  }
  return reader.values;
}

void resolve_references(Values& values, const Environment& environment, Diagnostics& diagnostics) {
  // A password on the command line may well have ${ in it, and needs no escape there.
  static const Pattern has_reference(R"((?s).*\$\{(?:file:[^}]+|[A-Z_][A-Z0-9_]*)\}.*)", false);
  for (auto& [name, list] : values) {
    for (Value& value : list) {
      if (value.location.empty() ? !has_reference.matches(value.text)
                                 : value.text.find("${") == std::string::npos) {
        continue;
      }
      value.written = value.text;
      try {
        value.text = fill_in(value, environment);
      } catch (const UsageError& error) {
        diagnostics.errors.push_back(fmt::format(
            "{} has a reference that does not resolve: {}",
            value.location.empty() ? "a URL" : value.location + ": " + name, error.what()));
      }
      if (value.written.find(fmt::format("${{{}", kFileReference)) != std::string::npos) {
        value.read_again = std::bind_front(fill_in, value, environment);
      }
    }
  }
}

}  // namespace binwake::config::native
