#pragma once

#include <functional>
#include <optional>
#include <string>

namespace binwake::config::native {

// What a pipeline may read of the machine that it runs on. A pipeline that came through the REST
// API gets less than all. Each function throws UsageError for what is not allowed.
struct Environment {
  // For a ${NAME} that the pipeline spells out. Absent if the variable is not set.
  std::function<std::optional<std::string>(const std::string& name)> variable;
  // Called before a file that the pipeline names is opened, or handed to a library.
  std::function<void(const std::string& path)> check_path;
  // Whether a missing login may come from MYSQL_PWD, ~/.my.cnf, KAFKA_PASSWORD and the like.
  bool lends_logins = true;

  // All that this process can read.
  static Environment unrestricted();

  // A variable that the pipeline does not name. Empty if it is not set, or not lent.
  [[nodiscard]] std::string implied_secret(const std::string& name) const;
  // For a message: where a URL's missing password can be given.
  [[nodiscard]] std::string place_for(const std::string& name) const;
};

}  // namespace binwake::config::native
