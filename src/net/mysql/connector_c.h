#pragma once

#include <cstdint>
#include <string_view>

#include "model/endpoint.h"

struct st_mysql;
struct st_mysql_stmt;

namespace binwake::mysql {

// What Connector/C's public API cannot do. No other file relies on the library's internals, and
// cmake/dependencies.cmake admits only the releases that this one was checked against.

// Connects and logs in, on a thread that does nothing else. With TLS, it checks as much of the
// server's certificate as the endpoint's mode asks for, and fails before the password is sent if
// the server has no TLS.
bool connect_handle(st_mysql* handle, const Endpoint& endpoint, bool with_tls);

// Raw packets. The library's replication client cannot ask MySQL for a GTID set, and its prepared
// statements copy each cell.
bool send_raw_command(st_mysql* handle, uint8_t command, std::string_view arguments);
// The packet that mysql_net_read_packet has just read.
const char* last_packet(const st_mysql* handle);
uint32_t statement_id(const st_mysql_stmt* statement);

}  // namespace binwake::mysql
