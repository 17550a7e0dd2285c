#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stop_token>
#include <string>

#include "base/buffer.h"
#include "base/log.h"
#include "encode/avro/type.h"
#include "model/encoding_spec.h"
#include "net/http/client.h"

namespace binwake::avro {

// The caller's log and stop token, for waits on the registry.
struct CallContext {
  Log& log;
  const std::stop_token& stop;
};

// Caching client of a schema registry with Confluent's API. Thread-safe. Calls wait while the
// registry is down, and throw Blocked if it refuses or if a schema has rules (a `ruleSet`).
class Registry {
 public:
  struct Entry {
    int32_t id = 0;
    std::shared_ptr<const Schema> schema;
  };

  explicit Registry(RegistryOptions options);

  // The id and the schema with which to write records of the schema `text`.
  Entry entry_for(const std::string& subject, const std::string& text, const CallContext& context);
  // Makes the client read-only. A schema that the registry lacks then gets a negative id, which
  // only this object knows.
  void stop_writing() { writes_ = false; }

  // Writes a record of Confluent's wire format as JSON. Throws Error for other bytes.
  void append_as_json(Buffer& out, std::string_view record, const CallContext& context);
  // The schema that such a record was written with. It lasts as long as this object.
  const Schema& schema_of(std::string_view record, const CallContext& context);

 private:
  using Json = nlohmann::ordered_json;

  // Sends a GET, or a POST if there is a body, and waits while the registry is down. Returns
  // nothing for "not found". For any other refusal it throws Blocked, which names the action `to`.
  std::optional<Json> call(const std::string& path, const std::string& body, std::string_view to,
                           const CallContext& context);
  // Absent for a transient failure.
  std::optional<http::HttpReply> send(const http::HttpRequest& request,
                                      const std::stop_token& stop);

  Entry resolve(const std::string& subject, const std::string& text, const CallContext& context);
  void refuse_rules_in_config(const std::string& subject, const CallContext& context);
  std::optional<Json> request_if_allowed(const std::string& path, std::string_view to,
                                         const CallContext& context);
  std::optional<Entry> find_equivalent(const std::string& subject, const Schema& ours,
                                       const CallContext& context);
  std::optional<Json> get_version(const std::string& subject, const std::string& version,
                                  const CallContext& context);
  void read_into(Schema& schema, const Json& reply, int depth, const CallContext& context);
  std::shared_ptr<const Schema> schema_in(const Json& reply, const CallContext& context);

  RegistryOptions options_;
  http::HttpClient http_;  // guarded by mutex_
  bool writes_ = true;
  std::mutex mutex_;
  // By subject and the text's digest. Both are guarded by mutex_.
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  std::map<int32_t, std::shared_ptr<const Schema>> schemas_;
};

// Null unless the converter is Avro's.
std::shared_ptr<Registry> open_registry(const ConverterSpec& converter);

constexpr size_t kFrameBytes = 5;
// A record starts with a zero byte, and then its schema's id.
std::string frame_of(int32_t id);
// Absent if the record has no such prefix.
std::optional<int32_t> schema_id_of(std::string_view record);

}  // namespace binwake::avro
