#pragma once

#include "config/connect/reader.h"
#include "encode/plan/transform_chain.h"

namespace binwake::config {

// Reads the keys `transforms` and `predicates`, and the settings of each alias.
std::vector<plan::TransformChain::Step> read_transforms(Reader& reader, Release release,
                                                        NullPolicy default_nulls);

}  // namespace binwake::config
