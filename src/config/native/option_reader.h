#pragma once

#include <optional>

#include "base/error.h"
#include "config/native/options.h"
#include "config/settings.h"

namespace binwake::config::native {

// Typed accessor for a pipeline's options. A bad value is recorded in the Diagnostics and reads as
// unset, so that one pass finds every problem.
class OptionReader {
 public:
  OptionReader(const Values& values, Options options, Diagnostics& diagnostics)
      : values_(values), options_(options), diagnostics_(diagnostics) {}

  [[nodiscard]] std::span<const Value> list(const std::string& name) const;
  // Null if the option is not set.
  [[nodiscard]] const Value* find(const std::string& name) const;
  // These two are empty if the option is not set.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string path(const std::string& name) const;
  bool flag(const std::string& name);
  std::optional<int64_t> number(const std::string& name);
  // One of the option's words. The first if it is not set.
  std::string choice(const std::string& name);

  // Calls `read` with each value of the option, and records the UsageError that it throws.
  template <typename Read>
  void each(const std::string& name, const Read& read) {
    for (const Value& value : list(name)) {
      try {
        read(value);
      } catch (const UsageError& failure) {
        error(name, value, failure.what());
      }
    }
  }

  // The message is the flag, or the key with its line, and then `problem`.
  void error(const std::string& name, const Value& value, std::string_view problem);
  // The value as a message may quote it.
  static std::string shown(const Value& value);

 private:
  const Values& values_;
  Options options_;
  Diagnostics& diagnostics_;
};

}  // namespace binwake::config::native
