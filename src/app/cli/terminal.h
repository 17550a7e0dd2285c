#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace binwake::cli {

void write_to_stdout(std::string_view text);
// Prints one labelled line of a report.
void print_field(std::string_view label, std::string_view value);

// Throws unless stdin is a terminal and the user answers yes.
void require_confirmation(std::string_view question, const std::stop_token& stop);
// Absent if there is no terminal to ask on.
std::optional<std::string> ask_for_password(const std::string& account);

}  // namespace binwake::cli
