#include "net/kafka/topic_rights.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <span>

#include "net/kafka/handles.h"

namespace binwake::kafka {

std::map<std::string, bool> read_permissions(Client& client,
                                             const std::vector<std::string>& topics) {
  std::vector<const char*> names(topics.size());
  std::ranges::transform(topics, names.begin(), &std::string::c_str);
  const Owned<rd_kafka_TopicCollection_t> asked(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()),
      rd_kafka_TopicCollection_destroy);
  const AdminRequest request(client, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
  rd_kafka_error_destroy(
      rd_kafka_AdminOptions_set_include_authorized_operations(request.options(), 1));
  rd_kafka_DescribeTopics(client.handle(), asked.get(), request.options(), request.queue());
  const auto event = request.await_result();
  std::map<std::string, bool> may_read;
  if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return may_read;
  }
  size_t count = 0;
  const auto** replies = rd_kafka_DescribeTopics_result_topics(event.get(), &count);
  for (const rd_kafka_TopicDescription_t* reply : std::span(replies, count)) {
    const char* name = rd_kafka_TopicDescription_name(reply);
    const rd_kafka_resp_err_t code = rd_kafka_error_code(rd_kafka_TopicDescription_error(reply));
    size_t size = 0;
    const auto* allowed = rd_kafka_TopicDescription_authorized_operations(reply, &size);
    if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      may_read[name] = false;
    } else if (code == RD_KAFKA_RESP_ERR_NO_ERROR && allowed != nullptr) {
      may_read[name] =
          std::ranges::count(std::span(allowed, size), RD_KAFKA_ACL_OPERATION_READ) > 0;
    }
  }
  return may_read;
}

}  // namespace binwake::kafka
