#pragma once

#include "destination/replica/spec.h"
#include "model/endpoint.h"

namespace binwake::replica {

// A replica's spec, and the MySQL server that holds the replica.
struct Options : Spec {
  Endpoint target;
};

}  // namespace binwake::replica
