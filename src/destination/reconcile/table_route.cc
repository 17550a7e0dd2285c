#include "destination/reconcile/table_route.h"

#include <algorithm>

#include "encode/debezium/topics.h"

namespace binwake::reconcile {
namespace {

void follow_step(const plan::TransformChain::Step& step, std::string& topic, TableRoute& route) {
  const plan::Transform& transform = step.transform;
  const std::optional<bool> applies = step.applies_to(topic);
  if (applies == false) {
    return;
  }
  if (transform.is_outbox) {
    route.kind = TableRoute::Kind::kOutbox;
  }
  route.is_unwrapped |= transform.unwraps;
  route.added_fields.insert(transform.added_fields.begin(), transform.added_fields.end());
  if (transform.key_tag && route.key_tag.name.empty()) {
    route.key_tag = transform.key_tag(topic);
  }
  if (transform.route && applies == true) {
    topic = transform.route(topic);
  }
}

TableRoute lone_route_of(const TableId& table, const FormatOptions& format,
                         const plan::TransformChain* chain) {
  std::string topic = debezium::topic_name_of(format, table);
  TableRoute route{.table = table, .topic_prefix = format.topic_prefix, .topics = {topic}};
  if (chain == nullptr) {
    return route;
  }
  route.topics = chain->routes_of(topic);
  route.is_rerouted = route.topics != std::set{topic};
  if (std::ranges::any_of(route.topics, [](const std::string& name) {
        return name.ends_with(plan::kTopicWildcard);
      })) {
    route.kind = TableRoute::Kind::kByRow;
    route.topics.clear();
  }
  for (const plan::TransformChain::Step& step : chain->steps) {
    follow_step(step, topic, route);
  }
  return route;
}

}  // namespace

TableRoute route_of(const TableId& table, const std::set<TableId>& captured,
                    const FormatOptions& format, const plan::TransformChain* chain) {
  TableRoute route = lone_route_of(table, format, chain);
  for (const TableId& id : captured) {
    const TableRoute other = lone_route_of(id, format, chain);
    const auto is_ours = [&](const std::string& name) { return route.topics.contains(name); };
    if (id != table && std::ranges::any_of(other.topics, is_ours)) {
      route.is_shared = true;
      route.is_tag_shared |= other.key_tag.value == route.key_tag.value;
    }
  }
  return route;
}

}  // namespace binwake::reconcile
