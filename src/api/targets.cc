#include "api/targets.h"

#include "api/admission.h"

namespace binwake::api {

void set_target(const Service& service, const std::string& name, worker::Target target) {
  const worker::Board& board = service.worker().board();
  service.change([&]() -> std::vector<worker::Record> {
    const worker::Order order = supported(board, name).order;
    if (order.target == target) {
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

}  // namespace binwake::api
