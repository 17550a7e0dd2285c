#include "runtime/operations/pipeline_command.h"

#include "base/pattern.h"
#include "config/redaction.h"

namespace binwake::operations {
namespace {

std::string shell_word(const std::string& text) {
  static const Pattern plain(R"([\w@%+=:,./-]+)");
  if (plain.matches(text)) {
    return text;
  }
  std::string word = "'";
  for (const char c : text) {
    word += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return word + '\'';
}

}  // namespace

std::string shell_command(std::string command, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    std::string safe = config::without_secrets(word);
    // Without its password, the URL still works: the command asks for it.
    constexpr std::string_view kMaskedPassword = ":***@";
    if (const size_t at = safe.find(kMaskedPassword); at != std::string::npos) {
      safe.replace(at, kMaskedPassword.size(), "@");
    }
    command += ' ' + shell_word(safe);
  }
  return command;
}

std::vector<std::string> flags_naming(const config::native::Pipeline& pipeline) {
  std::vector<std::string> words;
  for (const std::string name : {"to", "name", "state-database", "defaults-file"}) {
    const auto found = pipeline.values.find(name);
    if (found == pipeline.values.end() || found->second.empty()) {
      continue;
    }
    const config::native::Value& value = found->second.back();
    if (pipeline.file.empty() || value.location.empty()) {
      words.insert(words.end(), {"--" + name, value.text});
    }
  }
  return words;
}

std::vector<std::string> words_naming(const config::native::Pipeline& pipeline) {
  std::vector<std::string> words = flags_naming(pipeline);
  words.insert(words.begin(),
               pipeline.file.empty() ? pipeline.values.at("source").at(0).text : pipeline.file);
  return words;
}

}  // namespace binwake::operations
