#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/buffer.h"
#include "encode/avro/framing.h"
#include "encode/avro/registry_api.h"

namespace binwake::avro {

// Cache of one converter's schemas in a registry. Thread-safe. Calls wait while the registry is
// down, and throw Blocked if it refuses or if a schema has rules (a `ruleSet`).
class Registry {
 public:
  explicit Registry(const ConverterSpec& converter);

  [[nodiscard]] const Framing& framing() const { return framing_; }

  // The id and the schema with which to write records of the schema `text`. For Apicurio's JSON,
  // that is a Connect schema.
  RegisteredSchema entry_for(const std::string& subject, const std::string& text,
                             const CallContext& context);
  // Makes the client read-only. A schema that the registry lacks then gets a negative id, which
  // only this object knows.
  void stop_writing() { writes_ = false; }

  // Writes the data as JSON. Throws Error if its schema is unknown, or does not fit it.
  void append_as_json(Buffer& out, const Framed& part, const CallContext& context);
  // An Avro schema, which lasts as long as this object.
  const Schema& schema_of(int64_t id, const CallContext& context);

 private:
  RegisteredSchema resolve(const std::string& subject, const std::string& text,
                           const CallContext& context);
  [[noreturn]] void throw_strange_reply() const;

  Framing framing_;
  bool writes_ = true;
  // Guards all that follows.
  std::mutex mutex_;
  RegistryClient client_;
  std::unique_ptr<RegistryApi> api_;
  // By subject and the text's digest.
  std::map<std::pair<std::string, std::string>, RegisteredSchema> entries_;
  std::map<int64_t, std::shared_ptr<const Schema>> schemas_;
};

// Null unless the converter uses a registry.
std::shared_ptr<Registry> open_registry(const ConverterSpec& converter);

}  // namespace binwake::avro
