#pragma once

#include "model/endpoint.h"

struct st_mysql;

namespace binwake::mysql {

// Makes the handle's login use TLS, and check as much of the server's certificate as the endpoint's
// mode asks for. With a server that has no TLS, the login fails before the password is sent.
void require_tls(st_mysql* handle, const Endpoint& endpoint);
void forbid_tls(st_mysql* handle);

}  // namespace binwake::mysql
