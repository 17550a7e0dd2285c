#include <algorithm>

#include "app/api/request_context.h"
#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "runtime/operations/snapshot_requester.h"
#include "state/stored_history.h"

namespace binwake::api {
namespace {

std::vector<std::string> qualified(std::vector<std::string> tables) {
  for (const std::string& table : tables) {
    if (table.find('.') == std::string::npos) {
      throw Refusal(400, "the table {0} names no database. Write DATABASE.{0}", table);
    }
  }
  return tables;
}

operations::SnapshotRequester requests_of(RequestContext& context) {
  if (!rewind::CurrentOffset::load(context.stored().state()).stored) {
    throw Refusal(409, "{}",
                  context.log().text("{} {} has no offset yet. Let it start first",
                                     setting::kConnector, context.name()));
  }
  return operations::SnapshotRequester(context.stored());
}

Response request_snapshot(Service& service, const Request& request) {
  RequestContext context(service, request);
  const JsonBody body(request, {"tables", "where", "blocking"});
  const operations::SnapshotParams snapshot{qualified(body.texts("tables")), body.text("where"),
                                            body.flag("blocking"), "where"};
  if (snapshot.tables.empty()) {
    throw Refusal(400, R"(the body needs tables, as in {{"tables": ["shop.orders"]}})");
  }
  if (snapshot.where && trim(*snapshot.where).empty()) {
    throw Refusal(400, "where is empty. Give a condition, or leave it out");
  }
  const SnapshotJob job = requests_of(context).submit(snapshot, context.log(), context.stop());
  return Response::of_json(
      {{"id", job.uid},
       {"tables", map_to_vector(job.tables, &TableId::to_string)},
       {"estimated_rows", job.estimated_rows == 0 ? Json() : Json(job.estimated_rows)}},
      202);
}

Response get_snapshot(Service& service, const Request& request) {
  // In the order of JobEnd::Outcome.
  constexpr std::array<std::string_view, 3> kOutcomes = {"done", "stopped", "failed"};
  RequestContext context(service, request);
  const std::string& id = request.names.at("id");
  const rewind::ConnectorStores& state = context.stored().state();
  const auto reply = [&](std::string_view word, uint64_t rows, const std::string& problem) {
    return Response::of_json({{"id", id},
                              {"state", word},
                              {"rows", rows},
                              {"problem", problem.empty() ? Json() : Json(problem)}});
  };
  // Read the offset first, so that a job that ends in between is not reported as waiting.
  const auto current = rewind::CurrentOffset::load(state);
  bool is_known = false;
  for (const SnapshotNote& note : state::read_notes(*state.history, state.topic_prefix)) {
    if (const auto* end = std::get_if<JobEnd>(&note.body); end != nullptr && end->uid == id) {
      return reply(kOutcomes.at(static_cast<size_t>(end->outcome)), end->rows, end->problem);
    }
    const auto* part = std::get_if<JobPart>(&note.body);
    is_known = is_known || (part != nullptr && part->job.uid == id);
  }
  if (!is_known) {
    throw Refusal(404, "{}",
                  context.log().text("{} {} has no snapshot with that id", setting::kConnector,
                                     context.name()));
  }
  const auto all =
      current.stored ? current.stored->offset.snapshots : std::vector<SnapshotProgress>();
  const auto own = std::ranges::find(all, id, &SnapshotProgress::uid);
  return own == all.end() ? reply("waiting", 0, "")
                          : reply(own->is_paused ? "paused" : "running", own->rows, "");
}

Response cancel_snapshots(Service& service, const Request& request) {
  RequestContext context(service, request);
  std::vector<std::string> tables;
  for (auto [each, last] = request.query.equal_range("table"); each != last; ++each) {
    tables.push_back(each->second);
  }
  return Response::of_json({{"given_up", requests_of(context).cancel(qualified(tables))}});
}

}  // namespace

void add_snapshot_routes(const Routes& routes) {
  routes.add("POST", "/connectors/{name}/snapshot", request_snapshot);
  routes.add("DELETE", "/connectors/{name}/snapshot", cancel_snapshots);
  routes.add("GET", "/connectors/{name}/snapshot/{id}", get_snapshot);
}

}  // namespace binwake::api
