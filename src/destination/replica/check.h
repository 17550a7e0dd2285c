#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/user_message.h"

namespace binwake::doctor {

struct Check {
  enum class Verdict : uint8_t {
    kOk,
    kWarn,
    kFail,
    kUnknown,  // this user lacks the privilege to check
  };

  // A stable id that scripts may rely on.
  std::string name;
  Verdict verdict = Verdict::kOk;
  std::string finding;
  // The SQL or the command that fixes the problem.
  std::string fix;
};

constexpr size_t kColumnsNamedMax = 50;

// Lists the first `named_max` names, and counts the rest.
inline std::string list_some(const std::vector<std::string>& names, size_t named_max = 5) {
  const size_t named = std::min(names.size(), named_max);
  return join(std::span(names).first(named), ", ") +
         (named < names.size() ? " and " + std::to_string(names.size() - named) + " more" : "");
}

class Checks {
 public:
  Checks() = default;
  explicit Checks(FrontEnd front_end) : front_end_(front_end) {}

  [[nodiscard]] FrontEnd front_end() const { return front_end_; }
  // A finding or a fix, in the user's words.
  template <typename... Args>
  [[nodiscard]] std::string text(MessageFormat<Args...> format, Args&&... args) const {
    return Wording(front_end_, format, args...).text();
  }

  // Adds kOk if `holds`, or else the verdict `otherwise` with its fix.
  void add(std::string name, bool holds, Check::Verdict otherwise, std::string finding,
           std::string fix) {
    all_.push_back({std::move(name), holds ? Check::Verdict::kOk : otherwise, std::move(finding),
                    holds ? "" : std::move(fix)});
  }
  void add_unknown(std::string name, std::string why) {
    all_.push_back({std::move(name), Check::Verdict::kUnknown, std::move(why)});
  }
  // Reports an Error as a failed check, so that the remaining checks still run.
  void attempt(const std::string& name, const std::function<void()>& run_check);

  [[nodiscard]] const std::vector<Check>& all() const { return all_; }

 private:
  FrontEnd front_end_ = FrontEnd::kConnect;
  std::vector<Check> all_;
};

}  // namespace binwake::doctor
