#pragma once

#include <memory>

#include "encode/avro/registry.h"
#include "encode/plan/transform_chain.h"
#include "model/pipeline_spec.h"

namespace binwake::pipeline {

// The live objects that an EncodingSpec describes.
struct Encoding {
  // Null for plain Debezium JSON.
  std::shared_ptr<const plan::TransformChain> chain;
  // The clients that the chain's converters use. Null unless that part uses a registry.
  std::shared_ptr<avro::Registry> key_registry;
  std::shared_ptr<avro::Registry> value_registry;
};

// Throws UsageError for a transform or a predicate that the catalog refuses.
Encoding build_encoding(const PipelineSpec& spec);

}  // namespace binwake::pipeline
