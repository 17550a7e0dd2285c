#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// binwake's own front end. Each option of a pipeline is both a flag and a key of a pipeline file.
namespace binwake::config::native {

// Where a pipeline's changes go.
enum class Destination : uint8_t { kStdout, kKafka, kReplica };

struct Option {
  enum class Kind : uint8_t { kFlag, kText, kNumber, kChoice, kPath, kList };
  // Which pipelines have it. A stream goes to Kafka or to stdout.
  enum class Scope : uint8_t { kAll, kStream, kKafka, kReplica };

  // The key. The flag has two dashes before it.
  std::string name;
  Kind kind = Kind::kText;
  Scope scope = Scope::kAll;
  // For the help, such as DB.TABLE. A choice has its words here, with | between, the default first.
  std::string value_name;
  std::string help;
  // The range of a number.
  int64_t min = 1;
  int64_t max = INT32_MAX;
  // False for the source, which is an operand, and for a secret, which `ps` would show.
  bool has_flag = true;

  [[nodiscard]] bool applies_to(Destination destination) const;
  [[nodiscard]] std::vector<std::string> choices() const;
};

using Options = std::span<const Option>;

// All but those that a type of replica brings. runtime/setup/load_pipeline.h adds these.
Options common_options();
// Null if there is none.
const Option* find_option(Options options, std::string_view name);

// A JSON Schema of a pipeline file, for editors.
std::string write_json_schema(Options options);

// One value of an option. That of a flag is "true" or "false".
struct Value {
  std::string text;
  // `file:line`. Empty for the command line.
  std::string location;
  // The folder that a relative path starts from. Empty for the working directory.
  std::filesystem::path folder;
  // The file's own text, if it has references. Messages show this, since `text` may be secret.
  std::string written;
  // Set if a reference names a file, whose secret may be rotated. Throws UsageError.
  std::function<std::string()> read_again;

  [[nodiscard]] std::string path_of(const std::string& path) const {
    return path.empty() ? path : (folder / path).string();
  }
};

// By the option's name. Only a list has more than one value.
using Values = std::map<std::string, std::vector<Value>>;

}  // namespace binwake::config::native
