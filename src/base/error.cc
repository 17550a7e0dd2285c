#include "base/error.h"

#include <system_error>

namespace binwake {

Error::Error(Fault fault, UserMessage message)
    : std::runtime_error(message.in(FrontEnd::kConnect).text()),
      details_(
          std::make_shared<std::pair<Fault, UserMessage>>(std::move(fault), std::move(message))) {}

UserMessage message_of(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  return own != nullptr ? own->message() : UserMessage("{}", error.what());
}

std::string system_message(int error_number) {
  return std::generic_category().message(error_number);
}

}  // namespace binwake
