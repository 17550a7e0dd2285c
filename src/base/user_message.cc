#include "base/user_message.h"

#include <algorithm>

namespace binwake {

std::string_view SettingId::spelling(FrontEnd front_end) const {
  // In the order of FrontEnd.
  return std::array{connect, api, pipeline, tail, apply}.at(static_cast<size_t>(front_end));
}

std::string_view Wording::spell(FrontEnd front_end, const SettingId& setting) {
  settings_.push_back(&setting);
  const std::string_view spelling = setting.spelling(front_end);
  if (!spelling.empty()) {
    return spelling;
  }
  return setting.pipeline.empty() ? setting.connect : setting.pipeline;
}

std::string_view Wording::spell(FrontEnd front_end, const UserMessage& message) {
  const Wording& part = message.in(front_end);
  settings_.insert(settings_.end(), part.settings_.begin(), part.settings_.end());
  return part.text_;
}

UserMessage UserMessage::or_else(const UserMessage& fallback) const {
  UserMessage result = *this;
  for (size_t i = 0; i < wordings_.size(); ++i) {
    if (std::ranges::any_of(wordings_[i].settings(), [i](const SettingId* setting) {
          return setting->spelling(static_cast<FrontEnd>(i)).empty();
        })) {
      result.wordings_[i] = fallback.wordings_[i];
    }
  }
  return result;
}

UserMessage UserMessage::or_else(std::string_view fallback) const {
  return or_else(UserMessage("{}", fallback));
}

UserMessage UserMessage::for_pipeline(const UserMessage& other) const {
  UserMessage result = *this;
  for (size_t i = 0; i < wordings_.size(); ++i) {
    if (!has_connect_config(static_cast<FrontEnd>(i))) {
      result.wordings_[i] = other.wordings_[i];
    }
  }
  return result;
}

UserMessage UserMessage::for_pipeline(std::string_view other) const {
  return for_pipeline(UserMessage("{}", other));
}

}  // namespace binwake
