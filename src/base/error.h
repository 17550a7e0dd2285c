#pragma once

#include <fmt/core.h>

#include <compare>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/user_message.h"

namespace binwake {

// What can fix a failure. engine/supervisor.h acts on it.
enum class Recovery : uint8_t {
  kFatal,      // only the operator
  kReconnect,  // new connections, once an outage is over
  kRestart,    // a restart from the checkpoint
  kFenced,     // a restart, if this instance turns out to be the rightful one
};

// What went wrong, in a form that outlasts any rewording. Skips store it, so the code and the
// subject of a fault never change.
struct Fault {
  std::string code = "other";
  // The table, column or topic at fault. Never a row's value.
  std::string subject;

  friend auto operator<=>(const Fault&, const Fault&) = default;
};

// A failure. The message names the cause and the next step. what() has it in Connect's words, so
// pass message() on wherever it may name a setting.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(MessageFormat<Args...> format, Args&&... args)
      : Error(Fault(), UserMessage(format, std::forward<Args>(args)...)) {}
  template <typename... Args>
  Error(Fault fault, MessageFormat<Args...> format, Args&&... args)
      : Error(std::move(fault), UserMessage(format, std::forward<Args>(args)...)) {}
  Error(Fault fault, UserMessage message);

  [[nodiscard]] const Fault& fault() const { return details_->first; }
  [[nodiscard]] const UserMessage& message() const { return details_->second; }
  [[nodiscard]] virtual Recovery recovery() const { return Recovery::kFatal; }

 private:
  // Shared, since an exception's copy may not throw.
  std::shared_ptr<const std::pair<Fault, UserMessage>> details_;
};

// Wrong usage or configuration.
class UsageError : public Error {
 public:
  using Error::Error;
};

// A failure that a new connection may fix. The source reconnects by itself at one of its own.
class TransientError : public Error {
 public:
  using Error::Error;

  [[nodiscard]] Recovery recovery() const override { return Recovery::kReconnect; }
};

// A failure of the destination or of the stored state, whatever the source was doing when it
// showed.
class DeliveryError : public Error {
 public:
  using Error::Error;
};

// The destination cannot be reached, or cannot be written to, for now.
class Outage : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;

  [[nodiscard]] Recovery recovery() const override { return Recovery::kReconnect; }
};

// The destination's open transaction is lost, or has to be given up.
class RestartNeeded : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;

  [[nodiscard]] Recovery recovery() const override { return Recovery::kRestart; }
};

// Another instance has taken this one's place. Whoever knows which is the rightful one may go on.
class Fenced : public Error {
 public:
  using Error::Error;

  [[nodiscard]] Recovery recovery() const override { return Recovery::kFenced; }
};

// Unwinds work that was asked to stop. It is no failure.
class Stopped : public std::exception {};

// The message of any exception.
UserMessage message_of(const std::exception& error);

// The system's words for an errno value.
std::string system_message(int error_number);

}  // namespace binwake
