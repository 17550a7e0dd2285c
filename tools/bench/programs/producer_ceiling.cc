// How fast librdkafka sends records that cost nothing to make. It has none of binwake's code.
// Usage: producer_ceiling SAMPLE PREFIX COUNT [setting=value]...
// SAMPLE is as tools/bench/ceilings.py writes it. Its records are sent over and over, to
// its topics with PREFIX before their names.

#include <librdkafka/rdkafka.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Record {
  rd_kafka_topic_t* topic = nullptr;
  std::string key;
  std::string value;
  std::vector<std::pair<std::string, std::string>> headers;
};

std::string read_text(std::istream& in) {
  uint32_t size = 0;
  in.read(reinterpret_cast<char*>(&size), sizeof(size));
  std::string text(size, '\0');
  in.read(text.data(), size);
  return text;
}

std::vector<Record> read_sample(const std::string& path, const std::string& prefix,
                                rd_kafka_t* producer) {
  std::ifstream in(path, std::ios::binary);
  std::map<std::string, rd_kafka_topic_t*> topics;
  std::vector<Record> records;
  for (std::string name = read_text(in); in; name = read_text(in)) {
    if (!topics.contains(name)) {
      topics[name] = rd_kafka_topic_new(producer, (prefix + name).c_str(), nullptr);
    }
    Record record{topics[name], read_text(in), read_text(in)};
    for (std::string header = read_text(in); !header.empty(); header = read_text(in)) {
      record.headers.emplace_back(header, read_text(in));
    }
    records.push_back(std::move(record));
  }
  if (records.empty()) {
    throw std::runtime_error(path + " has no records");
  }
  return records;
}

rd_kafka_t* open_producer(std::span<const std::string> settings, size_t& failures) {
  std::array<char, 512> reason{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (rd_kafka_conf_set(conf, setting.substr(0, equals).c_str(),
                          setting.substr(equals + 1).c_str(), reason.data(),
                          reason.size()) != RD_KAFKA_CONF_OK) {
      throw std::runtime_error(reason.data());
    }
  }
  rd_kafka_conf_set_opaque(conf, &failures);
  rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* report, void* count) {
    *static_cast<size_t*>(count) += report->err == RD_KAFKA_RESP_ERR_NO_ERROR ? 0 : 1;
  });
  rd_kafka_t* producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, reason.data(), reason.size());
  if (producer == nullptr) {
    throw std::runtime_error(reason.data());
  }
  return producer;
}

void send(rd_kafka_t* producer, const Record& record) {
  rd_kafka_headers_t* headers = rd_kafka_headers_new(record.headers.size());
  for (const auto& [name, value] : record.headers) {
    rd_kafka_header_add(headers, name.data(), std::ssize(name), value.data(), std::ssize(value));
  }
  while (const rd_kafka_resp_err_t code =
             rd_kafka_producev(producer, RD_KAFKA_VTYPE_RKT, record.topic,                      //
                               RD_KAFKA_VTYPE_KEY, record.key.data(), record.key.size(),        //
                               RD_KAFKA_VTYPE_VALUE, record.value.data(), record.value.size(),  //
                               RD_KAFKA_VTYPE_HEADERS, headers, RD_KAFKA_VTYPE_END)) {
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      throw std::runtime_error(rd_kafka_err2str(code));
    }
    rd_kafka_poll(producer, 1);
  }
}

void run(const std::vector<std::string>& arguments) {
  constexpr size_t kRecordsPerPoll = 256;
  const size_t count = std::stoul(arguments.at(3));
  size_t failures = 0;
  rd_kafka_t* producer = open_producer(std::span(arguments).subspan(4), failures);
  const std::vector<Record> records = read_sample(arguments.at(1), arguments.at(2), producer);
  for (size_t sent = 0; sent < count; ++sent) {
    send(producer, records[sent % records.size()]);
    if (sent % kRecordsPerPoll == 0) {
      rd_kafka_poll(producer, 0);
    }
  }
  rd_kafka_flush(producer, -1);
  if (failures > 0) {
    throw std::runtime_error(std::to_string(failures) + " records were not delivered");
  }
}

}  // namespace

int main(int count, char** values) {
  try {
    run({values, values + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "producer_ceiling: " << error.what() << '\n';
    return 1;
  }
}
