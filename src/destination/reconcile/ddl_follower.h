#pragma once

#include "destination/reconcile/removal_policy.h"
#include "destination/reconcile/table_topics.h"
#include "engine/destination.h"

namespace binwake::reconcile {

// Follower of the statements that change a table's rows with no row events. It empties the table's
// topic in stream order, or asks for a snapshot beside the stream. Where it must not or cannot, it
// throws Blocked before it has published anything.
class DdlFollower {
 public:
  // Everything given has to outlive it.
  DdlFollower(const PipelineSpec& spec, TableTopics& topics, RemovalPolicy& policy,
              Publisher& publisher, const Clock& clock, Log& log, std::stop_token stop)
      : spec_(spec),
        topics_(topics),
        policy_(policy),
        publisher_(publisher),
        clock_(clock),
        log_(log),
        stop_(std::move(stop)) {}

  void truncate(const TablePtr& table, const Origin& origin);
  void change_rows(const UnloggedChange& change, const Origin& origin);
  void on_gap(const engine::Tables& tables);

 private:
  struct Statement {
    // For messages.
    std::string_view name;
    RemovalPolicy::Removal removal;
    PublishedTable table;
    const Origin& origin;
    // False where no answer is worth a stop. The rows are then kept.
    bool may_stop;
  };

  Statement statement_of(std::string_view name, RemovalPolicy::Removal removal,
                         const TablePtr& table, const Origin& origin, bool is_working_copy);
  bool decides_to_delete(const Statement& statement);
  void remove_all(const Statement& statement);
  void remove_all_from_topics(const Statement& statement);
  void remove_some(const Statement& statement, bool gains_rows);
  void require_deletes(const Statement& statement);
  void replace_keyless_rows(const Statement& statement,
                            const std::vector<kafka::TopicExtent>& extents);
  void publish_gained_rows(const TableId& id, bool deletes);
  void request(const TableId& id, JobRows rows, bool deletes,
               std::vector<RowCondition> conditions = {});
  void repeat(const std::function<bool()>& step);
  void keep(const std::optional<TableId>& table);
  void refuse(const Statement& statement, std::string_view reason);

  const PipelineSpec& spec_;
  TableTopics& topics_;
  RemovalPolicy& policy_;
  Publisher& publisher_;
  const Clock& clock_;
  Log& log_;
  std::stop_token stop_;
};

}  // namespace binwake::reconcile
