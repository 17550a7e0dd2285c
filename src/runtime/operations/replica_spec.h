#pragma once

#include "config/native/pipeline.h"
#include "destination/registry/registry.h"

// From the options of a pipeline that keeps a replica to what its destination needs.
namespace binwake::operations {

// The key of the position that a replica of a server stores.
std::string replica_name_of(const config::native::Pipeline& pipeline);

// For a replica that reads from its source's server. Throws UsageError.
replica::Spec read_replica_spec(const config::native::Pipeline& pipeline);
// The spec's column rules, as the engine and its startup check take them.
FormatOptions column_rules_of(const config::native::Pipeline& pipeline, const replica::Spec& spec);

// With the options that belong to one of the `types`.
replica::TargetRequest target_request_of(const config::native::Pipeline& pipeline,
                                         replica::Spec spec,
                                         replica::Registry types = replica::registry());

}  // namespace binwake::operations
