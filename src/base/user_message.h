#pragma once

#include <fmt/core.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace binwake {

// The interface that the user came through.
enum class FrontEnd : uint8_t {
  kConnect,   // a connector's config files, and the commands that take them
  kApi,       // a connector's config, through the REST API
  kPipeline,  // flags or a pipeline file, for Kafka or stdout
  kTail,      // a source's URL alone
  kApply,     // a source's URL and a target
};

constexpr bool has_connect_config(FrontEnd front_end) {
  return front_end == FrontEnd::kConnect || front_end == FrontEnd::kApi;
}

// A setting, as each front end spells it. Empty where a front end has no such setting. The ids are
// the constants of model/setting_ids.h.
struct SettingId {
  std::string_view connect;
  std::string_view pipeline;
  std::string_view tail;
  std::string_view apply;
  std::string_view api = connect;

  [[nodiscard]] std::string_view spelling(FrontEnd front_end) const;
};

class UserMessage;

// Only an argument's type makes it a reference to a setting, so no text can pose as one.
template <typename T>
concept SpelledByFrontEnd = std::same_as<std::remove_cvref_t<T>, SettingId> ||
                            std::same_as<std::remove_cvref_t<T>, UserMessage>;

// A format string whose arguments may also be SettingIds and UserMessages.
template <typename... Args>
using MessageFormat =
    fmt::format_string<std::conditional_t<SpelledByFrontEnd<Args>, std::string_view, Args>...>;

// A message in the words of one front end.
class Wording {
 public:
  Wording() = default;
  template <typename... Args>
  Wording([[maybe_unused]] FrontEnd front_end, fmt::string_view format, const Args&... args) {
    text_ = fmt::format(fmt::runtime(format), spell(front_end, args)...);
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<const SettingId*>& settings() const { return settings_; }

 private:
  template <typename T>
  static const T& spell(FrontEnd /*front_end*/, const T& plain) {
    // The constructor's arguments outlive the result.
    return plain;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
  std::string_view spell(FrontEnd front_end, const SettingId& setting);
  std::string_view spell(FrontEnd front_end, const UserMessage& message);

  std::vector<const SettingId*> settings_;
  std::string text_;
};

// A message that may name settings, for whichever front end shows it:
//
//   UserMessage("Leave the column out with {}", setting::kExcludeColumns).or_else("Drop it")
class UserMessage {
 public:
  UserMessage() = default;
  template <typename... Args>
  explicit UserMessage(MessageFormat<Args...> format, Args&&... args) {
    for (size_t i = 0; i < wordings_.size(); ++i) {
      wordings_[i] = Wording(static_cast<FrontEnd>(i), format, args...);
    }
  }

  // This message, replaced by `fallback` for each front end that lacks a setting that it names.
  // `make lint` demands one where a pipeline lacks the setting. Without one, `tail` and `apply`
  // show the pipeline's flag.
  [[nodiscard]] UserMessage or_else(const UserMessage& fallback) const;
  [[nodiscard]] UserMessage or_else(std::string_view fallback) const;
  // This message for a connector's config, and `other` for a pipeline, `tail` and `apply`.
  [[nodiscard]] UserMessage for_pipeline(const UserMessage& other) const;
  [[nodiscard]] UserMessage for_pipeline(std::string_view other) const;

  [[nodiscard]] const Wording& in(FrontEnd front_end) const {
    return wordings_[static_cast<size_t>(front_end)];
  }

 private:
  std::array<Wording, static_cast<size_t>(FrontEnd::kApply) + 1> wordings_;
};

}  // namespace binwake
