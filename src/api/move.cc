#include "api/move.h"

#include "operations/fence.h"

namespace binwake::api {
namespace {

void require_stop_order(const worker::Card& card, const std::string& name) {
  if (card.order.target != worker::Target::kStopped) {
    throw Refusal(400,
                  "Connectors must be in the STOPPED state before their offsets can be modified. "
                  "Send PUT /connectors/{}/stop first",
                  name);
  }
}

// Its whole text may hold a row's key.
std::string place_of(const rewind::CurrentOffset& offset) {
  return offset.stored ? offset.position()->to_string() : "none";
}

// Returns the revision of the order to stop.
int64_t await_stop(Errand& errand) {
  constexpr Millis kStopTimeMax{45'000};
  const worker::Board& board = errand.service().current_board();
  require_stop_order(existing(board, errand.name()), errand.name());
  const auto has_stopped = [](const worker::Card& card) { return card.has_become("STOPPED"); };
  const auto card = board.await(errand.name(), has_stopped, kStopTimeMax, errand.stop());
  if (!card || !has_stopped(*card)) {
    throw Refusal(409, "connector {} has not stopped yet. Look at its worker's log, and try again",
                  errand.name());
  }
  return card->order.revision;
}

}  // namespace

std::optional<rewind::Move> move_offset(Errand& errand, const MovePlan& plan) {
  const int64_t revision = await_stop(errand);
  operations::StoredConnector& connector = errand.stored();
  connector.claim();
  rewind::Connector state = connector.state();
  // Before the fence, which must not hit a binwake that runs it from outside the cluster.
  operations::outwait_lease(state, errand.log(), errand.stop());
  if (errand.service().config().cluster) {
    state =
        operations::fence_to_move(*errand.whole_config().kafka, state, errand.log(), errand.stop());
  }
  std::optional<rewind::Move> move = plan(state);
  if (!move) {
    return std::nullopt;
  }
  if (existing(errand.service().current_board(), errand.name()).order.revision != revision ||
      rewind::CurrentOffset::load(state).text != move->from.text) {
    throw Refusal(409, "connector {} was changed meanwhile. Nothing was written; try again",
                  errand.name());
  }
  try {
    rewind::carry_out(state, *move, Clock());
  } catch (const Error& error) {
    throw UnfinishedMove("{}", error.what());
  } catch (const Stopped&) {
    throw UnfinishedMove(
        "the move was interrupted. Keep the connector stopped, and ask for it again");
  }
  errand.log().info("{} has moved its offset from {} to {}", move->command, place_of(move->from),
                    place_of(move->to));
  return move;
}

}  // namespace binwake::api
