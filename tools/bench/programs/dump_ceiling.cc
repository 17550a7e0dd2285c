// How fast a server's binlog can be received, with nothing decoded. Prints the number of bytes.
// Usage: dump_ceiling URL FILE OFFSET

#include <iostream>
#include <string>
#include <vector>

#include "model/mysql_url.h"
#include "net/mysql/binlog_stream.h"

namespace binwake {
namespace {

size_t receive(const std::vector<std::string>& arguments) {
  const MySqlUrl url = MySqlUrl::parse(arguments.at(1));
  mysql::Connection connection(url.endpoint, mysql::kLongHeartbeatGrace, {});
  mysql::request_dump(connection, {.start = {arguments.at(2), std::stoul(arguments.at(3))},
                                   .is_mariadb = connection.is_mariadb()});
  size_t bytes = 0;
  while (const size_t size = mysql::read_event(connection).size()) {
    bytes += size;
  }
  return bytes;
}

}  // namespace
}  // namespace binwake

int main(int count, char** values) {
  try {
    std::cout << binwake::receive({values, values + count}) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "dump_ceiling: " << error.what() << '\n';
    return 1;
  }
}
