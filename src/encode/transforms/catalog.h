#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "encode/plan/transform_chain.h"
#include "model/encoding_spec.h"

namespace binwake::transforms {

// What the catalog has to say about a spec. A setting's id is `transforms.ALIAS.NAME` or
// `predicates.ALIAS.NAME`, and each problem is a clause that follows it.
struct Findings {
  std::vector<std::pair<std::string, std::string>> errors;
  std::vector<std::pair<std::string, std::string>> warnings;
  // All that the spec's classes take, whether set or not.
  std::set<std::string> known_settings;
};

struct CheckedChain {
  // Has no converters. It must not be applied if there are errors.
  plan::TransformChain chain;
  Findings findings;
};

CheckedChain make_chain(const EncodingSpec& spec, Release release);

// The Java class names, as configs spell them.
std::vector<std::string> transform_classes();

}  // namespace binwake::transforms
