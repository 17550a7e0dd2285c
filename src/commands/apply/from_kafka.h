#pragma once

#include <functional>
#include <stop_token>

#include "base/log.h"
#include "commands/apply/topic_source.h"
#include "destination/replica/target.h"

namespace binwake::apply {

// One run of an apply, for engine::Supervisor to repeat. It calls `on_start` once all connections
// are open.
using Attempt = std::function<void(const std::function<void()>& on_start)>;

// An attempt that applies a connector's topics to the target, from the stored progress or else from
// their start. It refers to the arguments.
Attempt apply_from_kafka(const TopicSource& topic_source, replica::Target& target, Log& log,
                         const std::stop_token& stop);

}  // namespace binwake::apply
