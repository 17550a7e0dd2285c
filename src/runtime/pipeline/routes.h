#pragma once

#include "encode/plan/transform_chain.h"
#include "model/pipeline_spec.h"

namespace binwake::pipeline {

// Tells which topics a table's records may go to after the transforms. The spec has to outlive it.
class Router {
 public:
  explicit Router(const PipelineSpec& spec);

  // Some of the names may be patterns.
  [[nodiscard]] std::set<std::string> topics_of(const TableId& id) const;

 private:
  const FormatOptions& format_;
  plan::TransformChain chain_;
};

// Whether the route stands for topics whose names depend on the rows.
bool is_pattern(const std::string& route);
bool may_reach(const std::set<std::string>& routes, const std::string& topic);

}  // namespace binwake::pipeline
