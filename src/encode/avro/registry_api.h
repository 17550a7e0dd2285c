#pragma once

#include <memory>

#include "base/noncopyable.h"
#include "encode/avro/registry_client.h"
#include "encode/avro/type.h"

namespace binwake::avro {

struct RegisteredSchema {
  int64_t id = 0;
  // Null for a Connect schema.
  std::shared_ptr<const Schema> schema;
};

// One vendor's REST API, for one thread at a time. Calls throw Blocked if the registry refuses, and
// nlohmann's exceptions for a reply of another shape.
class RegistryApi : public Polymorphic {
 public:
  // The schema that records are to be written with.
  struct Wanted {
    const std::string& subject;
    const std::string& text;
    // Null if the text is a Connect schema, for Apicurio's JSON.
    const Schema* avro = nullptr;
  };

  // How many of a subject's newest versions are searched for an equivalent schema.
  static constexpr size_t kVersionsMax = 100;
  static constexpr int kReferenceDepthMax = 16;

  // Absent if there is no such subject.
  virtual std::optional<RegisteredSchema> find_latest(const std::string& subject,
                                                      const CallContext& context) = 0;
  // The id of an equivalent version, or else of a new one if `registers` is set.
  virtual std::optional<int64_t> find_id(const Wanted& wanted, bool registers,
                                         const CallContext& context) = 0;
  // Null if there is no such id. Throws Error for a schema that is not Avro's.
  virtual std::shared_ptr<const Schema> find_schema(int64_t id, const CallContext& context) = 0;
};

// The client has to outlive them.
std::unique_ptr<RegistryApi> make_confluent_api(RegistryClient& client);
std::unique_ptr<RegistryApi> make_apicurio_api(RegistryClient& client);

}  // namespace binwake::avro
