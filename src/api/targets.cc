#include "api/targets.h"

#include "api/admission.h"

namespace binwake::api {

namespace {

void order_target(const Service& service, const std::string& name, worker::Target target,
                  bool needs_stop) {
  const worker::Board& board = service.worker().board();
  service.change([&]() -> std::vector<worker::Record> {
    const worker::Order order = supported(board, name).order;
    if (order.target == target || (needs_stop && order.target != worker::Target::kStopped)) {
      return {};
    }
    if (target == worker::Target::kStarted) {
      require_no_clash(board, name, *order.config);
    }
    std::vector<worker::Record> records = worker::task_records(name, *order.config, target);
    records.push_back(worker::target_record(name, target));
    return records;
  });
}

}  // namespace

void set_target(const Service& service, const std::string& name, worker::Target target) {
  order_target(service, name, target, false);
}

void end_stop(const Service& service, const std::string& name, worker::Target target) {
  order_target(service, name, target, true);
}

}  // namespace binwake::api
