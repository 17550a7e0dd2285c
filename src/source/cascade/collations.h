#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>

#include "source/stream/context.h"

namespace binwake::cascade {

// Sort keys, by which two texts are equal exactly if the server's collation takes them for equal.
// The server computes them, so every collation works.
class Collations {
 public:
  explicit Collations(const stream::Context& context) : connection_(context) {}

  // `text` is UTF-8. May ask the server.
  std::string sort_key(const std::string& charset, const std::string& collation,
                       std::string_view text);
  void close_if_unused() { connection_.close_if_unused(); }

 private:
  struct Weights {
    // SQL for a text in this collation, with a place for the text's hexadecimal digits.
    std::string expression;
    // Set if the key of printable ASCII is that of its characters, one after another.
    std::optional<std::array<std::string, 128>> ascii;
    // The weight of a space, if trailing spaces do not count.
    std::optional<std::string> padding;
    std::unordered_map<std::string, std::string> known;
  };

  Weights load(const std::string& charset, const std::string& collation);
  std::vector<std::string> ask(const Weights& weights, const std::vector<std::string>& texts);

  stream::LookupConnection connection_;
  std::map<std::string, Weights> collations_;
};

}  // namespace binwake::cascade
