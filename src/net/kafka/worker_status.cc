#include "net/kafka/worker_status.h"

#include <librdkafka/rdkafka.h>

#include "net/kafka/consumer.h"
#include "net/kafka/handles.h"

namespace binwake::kafka {

std::optional<int> count_members(Client& client, const std::string& group,
                                 std::optional<int> if_unlisted) {
  constexpr int kWaitMillis = 5000;
  const rd_kafka_group_list* list = nullptr;
  const rd_kafka_resp_err_t code =
      rd_kafka_list_groups(client.handle(), group.c_str(), &list, kWaitMillis);
  const Owned<const rd_kafka_group_list> owner(list, rd_kafka_group_list_destroy);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR && list != nullptr && list->group_cnt == 0) {
    return if_unlisted;
  }
  // A broker that is down makes the list partial.
  const bool is_listed = code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR__PARTIAL;
  if (!is_listed || list == nullptr || list->group_cnt != 1 ||
      list->groups[0].err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return std::nullopt;
  }
  return list->groups[0].member_cnt;
}

WorkerStatus read_worker_status(const WorkerOptions& options, const std::string& connector,
                                Log& log, const std::stop_token& stop) {
  WorkerStatus status;
  if (options.group.empty() && options.status_topic.empty()) {
    return status;
  }
  Client client(options.link, log);
  client.connect(stop);
  if (!options.group.empty()) {
    status.workers = count_members(client, options.group);
    const std::optional<int> own = count_members(client, options.own_group());
    if (own && status.workers.value_or(0) == 0) {
      status.workers = own;
      status.are_binwake_workers = own > 0;
    }
  }
  const std::string connector_key = "status-connector-" + connector;
  const std::string task_key = "status-task-" + connector + "-0";
  status.has_status_topic =
      read_topic(client, options.status_topic, stop, [&](const Message& record) {
        if (record.key == connector_key) {
          status.connector = record.value;
        } else if (record.key == task_key) {
          status.task = record.value;
        }
      });
  return status;
}

}  // namespace binwake::kafka
