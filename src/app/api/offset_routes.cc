#include "app/api/request_context.h"
#include "base/ranges.h"
#include "config/time_parser.h"
#include "net/mysql/server.h"
#include "runtime/operations/connector_run.h"
#include "runtime/rewind/planner.h"

namespace binwake::api {
namespace {

// Plans an offset move. Returns nothing if there is nothing to do.
using MovePlan = std::function<std::optional<rewind::Move>(const rewind::ConnectorStores&)>;

// A move was partly written, so the connector must stay stopped.
class UnfinishedMove : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;
};

void require_movable(const RequestContext& context) {
  context.refuse_replica(
      "its position moves only with its rows",
      "To copy tables again, send POST /connectors/NAME/snapshot. To start over, give the pipeline "
      "another name and empty the replica's tables");
}

// Logs only the position, because the whole offset may contain a row's key.
std::string place_of(const rewind::CurrentOffset& offset) {
  return offset.stored ? offset.position()->to_string() : "none";
}

// Returns the revision of the stopped state.
int64_t await_stop(RequestContext& context) {
  constexpr Millis kStopTimeMax{45'000};
  const worker::ClusterState& cluster_state = context.service().current_cluster_state();
  if (require_connector(cluster_state, context.name()).desired.target != worker::Target::kStopped) {
    throw Refusal(400,
                  "Connectors must be in the STOPPED state before their offsets can be modified. "
                  "Send PUT /connectors/{}/stop first",
                  context.name());
  }
  const auto has_stopped = [](const worker::ConnectorState& connector_state) {
    return connector_state.has_reached("STOPPED");
  };
  const auto connector_state =
      cluster_state.await(context.name(), has_stopped, kStopTimeMax, context.stop());
  if (!connector_state || !has_stopped(*connector_state)) {
    throw Refusal(409, "connector {} has not stopped yet. Look at its worker's log, and try again",
                  context.name());
  }
  return connector_state->desired.revision;
}

// Moves the offset of a connector whose target state is STOPPED. Waits until it has stopped, fences
// any worker that may still run it, and then plans and writes. The caller holds a ConnectorLock.
std::optional<rewind::Move> move_offset(RequestContext& context, const MovePlan& plan) {
  const int64_t revision = await_stop(context);
  operations::StoredConnector& connector = context.stored();
  connector.open_for_writing();
  rewind::ConnectorStores state = connector.state();
  // Wait before fencing, which must not hit a binwake outside the cluster that runs this connector.
  operations::await_lease_expiry(state, context.log(), context.stop());
  if (context.service().config().cluster) {
    state = operations::fence_to_move(*context.connector_config().kafka, state, context.log(),
                                      context.stop());
  }
  std::optional<rewind::Move> move = plan(state);
  if (!move) {
    return std::nullopt;
  }
  if (context.service().connector(context.name()).desired.revision != revision ||
      rewind::CurrentOffset::load(state).text != move->from.text) {
    throw Refusal(409, "connector {} was changed meanwhile. Nothing was written; try again",
                  context.name());
  }
  try {
    rewind::execute(state, *move, Clock());
  } catch (const Error& error) {
    throw UnfinishedMove("{}", error.what());
  } catch (const Stopped&) {
    throw UnfinishedMove(
        "the move was interrupted. Keep the connector stopped, and ask for it again");
  }
  context.log().info("{} has moved its offset from {} to {}", move->command, place_of(move->from),
                     place_of(move->to));
  return move;
}

Json partition_of(const rewind::ConnectorStores& state) {
  return {{"server", state.topic_prefix}};
}

Response get_offsets(Service& service, const Request& request) {
  RequestContext context(service, request);
  const rewind::ConnectorStores& state = context.stored().state();
  Json offsets = Json::array();
  if (const std::optional<std::string> text = rewind::CurrentOffset::load(state).text) {
    offsets.push_back({{"partition", partition_of(state)}, {"offset", parse_object(*text)}});
  }
  return Response::of_json({{"offsets", offsets}});
}

std::optional<rewind::Move> plan_reset_if_stored(const rewind::ConnectorStores& state) {
  return rewind::CurrentOffset::load(state).text ? std::optional(rewind::plan_reset(state))
                                                 : std::nullopt;
}

Response move_response(const std::optional<rewind::Move>& move, std::string_view verb) {
  std::string message =
      fmt::format("The offsets for this connector have been {} successfully", verb);
  for (const std::string& warning : move ? move->warnings : std::vector<std::string>()) {
    message += ". Warning: " + warning;
  }
  return Response::of_json({{"message", message}});
}

Response reset_offsets(Service& service, const Request& request) {
  RequestContext context(service, request);
  require_movable(context);
  const Service::ConnectorLock lock(service, context.name());
  return move_response(move_offset(context, plan_reset_if_stored), "reset");
}

Response alter_offsets(Service& service, const Request& request) {
  const Json entries = JsonBody(request, {"offsets"}).member("offsets");
  if (!entries.is_array() || entries.size() != 1 || !entries[0].is_object()) {
    throw Refusal(400, R"(the body needs one offset: {{"offsets": [{{"partition": {{"server": )"
                       R"("TOPIC_PREFIX"}}, "offset": {{...}}}}]}})");
  }
  const bool is_new_server = request.flag("newServer");
  RequestContext context(service, request, RequestContext::kLongTimeout);
  require_movable(context);
  const Json partition = partition_of(context.stored().state());
  // A misspelt "offset" must not be taken for null, which would erase the offset.
  if (entries[0].value("partition", Json()) != partition || !entries[0].contains("offset")) {
    throw Refusal(400, "the entry needs an offset, and this connector's partition, which is {}",
                  to_text(partition));
  }
  const Service::ConnectorLock lock(service, context.name());
  if (entries[0].at("offset").is_null()) {
    return move_response(move_offset(context, plan_reset_if_stored), "altered");
  }
  std::string offset;
  try {
    offset = state::normalise_offset(to_text(entries[0].at("offset")));
  } catch (const Error& error) {
    throw Refusal(400, "that is no offset: {}. GET /connectors/{}/locate gives one", error.what(),
                  context.name());
  }
  const auto plan = [&](const rewind::ConnectorStores& state) {
    locate::ServerLog server(context.source(), context.log(), context.stop());
    return rewind::Planner(state, server, false).set(offset, is_new_server);
  };
  return move_response(move_offset(context, plan), "altered");
}

Json describe_place(const locate::Located& place) {
  const Position& position = place.position;
  return {
      {"point", position.in_log.to_string()},
      {"file", position.in_log.file},
      {"pos", position.in_log.offset},
      {"gtids", position.gtids ? Json(position.gtids->to_string()) : Json()},
      {"time", place.next ? Json(iso_time(place.next->epoch_micros)) : Json()},
      {"offset", parse_object(state::write_debezium_offset(position))},
  };
}

Json describe_ddl(const rewind::LoggedDdl& ddl) {
  return {
      {"time", iso_time(ddl.epoch_micros)}, {"point", ddl.place.to_string()}, {"ddl", ddl.text}};
}

Json describe_move(const rewind::Move& move, bool is_done) {
  const std::optional<rewind::LogSummary>& between = move.between;
  return {
      {"is_done", is_done},
      {"is_backward", move.is_backward},
      {"from", move.from_location ? describe_place(*move.from_location) : Json()},
      {"to", describe_place(*move.to_location)},
      {"transactions", between ? Json(between->transactions) : Json()},
      {"bytes", between ? Json(between->bytes) : Json()},
      {"ddl_count", between ? Json(between->ddl_count) : Json()},
      {"ddl", between ? Json(map_to_vector(between->ddl, describe_ddl)) : Json::array()},
      {"warnings", move.warnings},
  };
}

Response get_location(Service& service, const Request& request) {
  RequestContext context(service, request, RequestContext::kLongTimeout);
  const std::optional<std::string> at = request.parameter("at");
  if (!at) {
    throw Refusal(400, "give the point, as in ?at=2030-01-02T09:30:00Z or ?at=15m+ago");
  }
  const auto times = config::TimeContext::current(request.parameter("timezone").value_or(""));
  const locate::Point point = config::parse_point(*at, times).point;
  locate::ServerLog server(context.source(), context.log(), context.stop());
  return Response::of_json(describe_place(server.locator.locate(point)));
}

// Reading a file's start time takes a connection, so many files are grouped into fewer segments.
Json describe_segments(locate::Archive& archive) {
  constexpr size_t kSegmentsMax = 48;
  const std::vector<mysql::LogFile>& files = archive.files();
  const size_t step = (files.size() + kSegmentsMax - 1) / kSegmentsMax;
  Json segments = Json::array();
  for (size_t first = 0; first < files.size(); first += step) {
    const auto part = std::span(files).subspan(first, std::min(step, files.size() - first));
    uint64_t bytes = 0;
    for (const mysql::LogFile& file : part) {
      bytes += file.size;
    }
    const locate::FileHead head = locate::FileHead::read(archive, first);
    segments.push_back({{"file", files[first].name},
                        {"files", part.size()},
                        {"bytes", bytes},
                        {"start", iso_time(std::min(head.created, head.first_commit))}});
  }
  return segments;
}

Response get_binlog(Service& service, const Request& request) {
  RequestContext context(service, request);
  locate::ServerLog server(context.source(), context.log(), context.stop());
  mysql::Connection connection = server.context().connect();
  const std::optional<int64_t> kept =
      mysql::read_retention(connection, mysql::Variables(connection));
  const std::optional<Position> offset =
      rewind::CurrentOffset::load(context.stored().state()).position();
  Json current;
  if (offset) {
    current = {{"point", offset->in_log.to_string()},
               {"time", offset->epoch_seconds == 0
                            ? Json()
                            : Json(iso_time(offset->epoch_seconds * kMicrosPerSecond))}};
  }
  return Response::of_json({
      {"now", iso_time(Clock().epoch_micros())},
      {"retention_seconds", kept == mysql::kKeptForEver ? Json() : or_null(kept)},
      {"stretches", describe_segments(server.archive)},
      {"current", current},
  });
}

// Stops the connector, moves its offset, and restores its previous target state.
rewind::Move move_while_stopped(RequestContext& context, const MovePlan& plan) {
  Service& service = context.service();
  const Service::ConnectorLock lock(service, context.name());
  const worker::Target before = service.connector(context.name()).desired.target;
  service.set_target(context.name(), worker::Target::kStopped);
  std::optional<rewind::Move> move;
  try {
    move = move_offset(context, plan);
  } catch (const UnfinishedMove&) {
    throw;
  } catch (const std::exception&) {
    try {
      service.set_target(context.name(), before, true);
    } catch (const std::exception& error) {
      context.log().warn("it may have been left stopped: {}", error.what());
    }
    throw;
  }
  try {
    service.set_target(context.name(), before, true);
  } catch (const Error& error) {
    throw DeliveryError("the offset is moved, and the connector is still stopped: {}",
                        error.what());
  }
  return *move;
}

Response rewind_connector(Service& service, const Request& request) {
  RequestContext context(service, request, RequestContext::kLongTimeout);
  require_movable(context);
  const JsonBody body(request, {"to", "timezone", "dry_run", "allow_skip"});
  if (!body.text("to")) {
    throw Refusal(400, R"(the body needs the point, as in {{"to": "15m ago", "dry_run": true}})");
  }
  const auto times = config::TimeContext::current(body.text("timezone").value_or(""));
  const locate::Point point = config::parse_target(*body.text("to"), times).point;
  const bool is_dry_run = body.flag("dry_run");
  const bool may_skip = body.flag("allow_skip") || is_dry_run;
  const auto plan = [&](const rewind::ConnectorStores& state) {
    locate::ServerLog server(context.source(), context.log(), context.stop());
    rewind::Move move = rewind::Planner(state, server, false).rewind(point);
    const bool loses_nothing =
        move.between && (move.is_backward || move.between->transactions == 0);
    if (!loses_nothing && !may_skip) {
      throw Refusal(
          400,
          "that point is after the connector's offset, so some changes would never be "
          R"(published. Look with "dry_run": true, and add "allow_skip": true if it is meant)");
    }
    return move;
  };
  // Plan first, so that a refused move does not stop the connector.
  const rewind::Move preview = plan(context.stored().state());
  return Response::of_json(is_dry_run ? describe_move(preview, false)
                                      : describe_move(move_while_stopped(context, plan), true));
}

}  // namespace

void add_offset_routes(const Routes& routes) {
  routes.add("GET", "/connectors/{name}/offsets", get_offsets);
  routes.add("PATCH", "/connectors/{name}/offsets", alter_offsets);
  routes.add("DELETE", "/connectors/{name}/offsets", reset_offsets);
  routes.add("GET", "/connectors/{name}/binlog", get_binlog);
  routes.add("GET", "/connectors/{name}/locate", get_location);
  routes.add("POST", "/connectors/{name}/rewind", rewind_connector);
}

}  // namespace binwake::api
