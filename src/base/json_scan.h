#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace binwake {

// These split JSON as text, so that a parser changes no number.

struct Member {
  // With its escapes.
  std::string_view name;
  std::string_view text;
};

// The size of the object at the start of `text`, or 0 if there is no complete object.
size_t size_of_object(std::string_view text);
// Empty for text that is not an object.
std::vector<Member> members_of(std::string_view object);
// Empty if there is no such member.
std::string_view member_of(const std::vector<Member>& members, std::string_view name);
std::vector<std::string_view> items_of(std::string_view array);

// The content of a quoted string, unescaped.
std::string unquoted(std::string_view string);

}  // namespace binwake
