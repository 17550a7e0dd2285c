#pragma once

#include "app/cli/pipeline_flags.h"
#include "destination/replica/target.h"

// What the commands share for a replica.
namespace binwake::cli {

// Parses the replica's URL and options, and logs in.
std::unique_ptr<replica::Target> open_target(const config::native::Pipeline& pipeline,
                                             const std::stop_token& stop);

// Keeps the replica of a server until a stop. `request` has been through read_pipeline.
void keep_replica(const config::ConfigRequest& request, bool until_caught_up, Log& log,
                  const std::stop_token& stop);

// A replica that gets its changes from the topics of a pipeline or of a Debezium connector.
struct TopicReplica {
  // Names what writes the topics. It has the pipeline, if that is one.
  config::ConfigRequest stream;
  // The replica's own options. Its source has only a database.
  config::native::Pipeline options;
  // Has the default name and the skip command, but not the stream's selection.
  replica::Spec spec;

  // Whether the operands name a stream to Kafka, and --to a replica.
  static bool is_named_by(const config::ConfigRequest& request);
  static TopicReplica read(const config::ConfigRequest& request, Log& log);
  [[nodiscard]] std::unique_ptr<replica::Target> open_target(const std::stop_token& stop) const;
};

// The stored state of a connector, a stream or a replica. `arguments` come from with_pipeline.
operations::StoredConnector open_state(const operations::StateArguments& arguments, Log& log,
                                       const std::stop_token& stop);

// These commands accept --defaults-file beside a connector's files, where it has no effect.
operations::StateArguments without_unused_option_file(operations::StateArguments arguments);

}  // namespace binwake::cli
