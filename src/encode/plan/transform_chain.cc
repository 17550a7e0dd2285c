#include "encode/plan/transform_chain.h"

#include <algorithm>

#include "base/error.h"
#include "model/bad_event.h"

namespace binwake::plan {

std::optional<bool> TransformChain::Step::applies_to(const std::string& topic) const {
  if (!predicate) {
    return true;
  }
  if (!predicate->holds_for_topic || topic.ends_with(kTopicWildcard)) {
    return std::nullopt;
  }
  return predicate->holds_for_topic(topic) != negates;
}

std::set<std::string> TransformChain::routes_of(const std::string& topic) const {
  std::set<std::string> names = {topic};
  for (const Step& step : steps) {
    if (!step.transform.route) {
      continue;
    }
    for (const std::string& name : std::exchange(names, {})) {
      const std::optional<bool> applies = step.applies_to(name);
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
