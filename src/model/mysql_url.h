#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/endpoint.h"

namespace binwake {

// mysql://user:password@host:port[,host:port...]/database?ssl-mode=...&ssl-ca=...&ssl-cert=...&ssl-key=...
struct MySqlUrl {
  Endpoint endpoint;
  // The servers to fail over between. The first is `endpoint`'s.
  std::vector<Address> addresses;
  bool has_password = false;
  std::string database;

  // Throws UsageError, which never quotes the URL.
  static MySqlUrl parse(std::string_view text);
  // Takes a missing user or password from the [client] group of a MySQL option file.
  void complete_from_option_file(std::string_view text);
};

}  // namespace binwake
