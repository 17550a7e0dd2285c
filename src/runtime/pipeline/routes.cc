#include "runtime/pipeline/routes.h"

#include <algorithm>

#include "encode/debezium/topics.h"
#include "encode/transforms/catalog.h"

namespace binwake::pipeline {

Router::Router(const PipelineSpec& spec)
    : format_(spec.format),
      chain_(transforms::make_chain(spec.encoding, spec.format.types.release).chain) {}

std::set<std::string> Router::topics_of(const TableId& id) const {
  return chain_.routes_of(debezium::topic_name_of(format_, id));
}

bool is_pattern(const std::string& route) {
  return route.ends_with(plan::kTopicWildcard);
}

bool may_reach(const std::set<std::string>& routes, const std::string& topic) {
  return routes.contains(topic) || std::ranges::any_of(routes, [&](const std::string& route) {
           return is_pattern(route) && topic.starts_with(route.substr(0, route.size() - 1));
         });
}

}  // namespace binwake::pipeline
