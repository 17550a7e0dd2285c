#include "encode/avro/registry.h"

#include "base/digest.h"
#include "base/json_tree.h"
#include "encode/avro/binary.h"
#include "model/bad_event.h"

namespace binwake::avro {

std::shared_ptr<Registry> open_registry(const ConverterSpec& converter) {
  using enum ConverterSpec::Kind;
  return converter.kind == kAvro || converter.kind == kApicurioJson
             ? std::make_shared<Registry>(converter)
             : nullptr;
}

Registry::Registry(const ConverterSpec& converter)
    : framing_(converter),
      client_(converter.avro.registry),
      api_(client_.options().api == RegistryOptions::Api::kConfluent ? make_confluent_api(client_)
                                                                     : make_apicurio_api(client_)) {
}

void Registry::throw_strange_reply() const {
  throw Blocked(
      "the schema registry's reply is not of {}'s API. Check {}",
      client_.options().api == RegistryOptions::Api::kConfluent ? "Confluent" : "Apicurio",
      UserMessage("the converter's URL").for_pipeline("the URL in --avro"));
}

RegisteredSchema Registry::entry_for(const std::string& subject, const std::string& text,
                                     const CallContext& context) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(subject, sha256(text));
  if (const auto found = entries_.find(key); found != entries_.end()) {
    return found->second;
  }
  try {
    return entries_[key] = resolve(subject, text, context);
  } catch (const Json::exception&) {
    throw_strange_reply();
  }
}

RegisteredSchema Registry::resolve(const std::string& subject, const std::string& text,
                                   const CallContext& context) {
  const RegistryOptions& options = client_.options();
  // JSON is not fitted to the latest schema, whose id would then misdescribe it.
  if (!options.registers && options.uses_latest && !framing_.is_json()) {
    if (const std::optional<RegisteredSchema> latest = api_->find_latest(subject, context)) {
      return *latest;
    }
    throw Blocked("the schema registry has no subject {}. Register a schema for it", subject);
  }
  std::shared_ptr<Schema> ours;
  if (!framing_.is_json()) {
    ours = std::make_shared<Schema>();
    ours->read(text);
  }
  const bool registers = options.registers && writes_;
  if (const auto id = api_->find_id({subject, text, ours.get()}, registers, context)) {
    return {*id, ours};
  }
  if (registers) {
    throw Blocked("{} does not answer as a schema registry (status 404). Check {}",
                  options.urls.front(),
                  UserMessage("the converter's URL").for_pipeline("the URL in --avro"));
  }
  if (writes_) {
    throw Blocked(
        "the schema registry lacks a schema for the subject {}, and the converter may not register "
        "one. Let it, or register this: {}",
        subject, text);
  }
  const int64_t id = -1 - std::ssize(entries_);
  return {id, schemas_[id] = ours};
}

void Registry::append_as_json(Buffer& out, const Framed& part, const CallContext& context) {
  if (framing_.is_json()) {
    out.append(part.body);
  } else {
    avro::append_as_json(out, schema_of(part.id, context).root(), part.body);
  }
}

const Schema& Registry::schema_of(int64_t id, const CallContext& context) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = schemas_.find(id); found != schemas_.end()) {
    return *found->second;
  }
  std::shared_ptr<const Schema> schema;
  try {
    schema = api_->find_schema(id, context);
  } catch (const Json::exception&) {
    throw_strange_reply();
  }
  if (!schema) {
    throw Error("the schema registry lacks its schema {}", id);
  }
  return *(schemas_[id] = std::move(schema));
}

}  // namespace binwake::avro
