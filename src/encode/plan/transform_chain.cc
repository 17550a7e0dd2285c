#include "encode/plan/transform_chain.h"

#include <algorithm>

#include "base/error.h"
#include "model/bad_event.h"

namespace binwake::plan {
namespace {

// Absent where more than the topic's name decides.
std::optional<bool> applies_to(const TransformChain::Step& step, const std::string& topic) {
  if (!step.predicate) {
    return true;
  }
  if (!step.predicate->holds_for_topic || topic.ends_with(kTopicWildcard)) {
    return std::nullopt;
  }
  return step.predicate->holds_for_topic(topic) != step.negates;
}

}  // namespace

std::set<std::string> TransformChain::routes_of(const std::string& topic) const {
  std::set<std::string> names = {topic};
  for (const Step& step : steps) {
    if (!step.transform.route) {
      continue;
    }
    for (const std::string& name : std::exchange(names, {})) {
      const std::optional<bool> applies = applies_to(step, name);
      if (applies != true) {
        names.insert(name);
      }
      if (applies != false) {
        names.insert(name.ends_with(kTopicWildcard) ? std::string{kTopicWildcard}
                                                    : step.transform.route(name));
      }
    }
  }
  return names;
}

bool TransformChain::hides_values() const {
  return std::ranges::any_of(steps,
                             [](const Step& step) { return step.transform.hides != nullptr; });
}

bool TransformChain::hides(const std::string& field) const {
  return std::ranges::any_of(
      steps, [&](const Step& step) { return step.transform.hides && step.transform.hides(field); });
}

void TransformChain::apply(RecordTemplate& record) const {
  record.nulls = nulls;
  for (const Step& step : steps) {
    const std::string topic = record.topic;
    try {
      if (!record.is_dropped &&
          (!step.predicate || step.predicate->holds(record) != step.negates)) {
        step.transform.apply(record);
      }
    } catch (const Blocked&) {
      throw;
    } catch (const Error& error) {
      throw Error(
          Fault{"transform_failed", step.alias + '.' + topic},
          "the transform {0} cannot take a record of the topic {1}: {2}. Correct its settings, or "
          "keep such records from it with transforms.{0}.predicate",
          step.alias, topic, error.what());
    }
  }
}

}  // namespace binwake::plan
