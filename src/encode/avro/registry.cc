#include "encode/avro/registry.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/digest.h"
#include "base/json_tree.h"
#include "encode/avro/binary.h"
#include "model/bad_event.h"
#include "net/http/client.h"

namespace binwake::avro {
namespace {

constexpr int kDepthMax = 16;

// Returns a discarded value for text that is not JSON.
Json parse_reply(const std::string& body) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < kDepthMax; };
  return Json::parse(body, is_shallow, false);
}

std::string reason_in(const http::HttpReply& reply) {
  constexpr size_t kBytesMax = 1500;
  const Json body = parse_reply(reply.body);
  const bool has_one = body.is_object() && body.contains("message") && body["message"].is_string();
  return fmt::format("status {}{}", reply.status,
                     has_one ? ", " + body["message"].get<std::string>().substr(0, kBytesMax) : "");
}

std::optional<Json> accept(const http::HttpReply& reply, const std::string& url,
                           std::string_view to) {
  if (reply.status == 401 || reply.status == 403) {
    throw Blocked(
        "the schema registry at {} does not allow this user to {} (status {}). Check the "
        "converter's credentials, and their rights",
        url, to, reply.status);
  }
  Json body = parse_reply(reply.body);
  const bool is_found = reply.status != 404;
  if (body.is_discarded() || (!is_found && !body.contains("error_code"))) {
    throw Blocked("{} does not answer as a schema registry (status {}). Check the converter's URL",
                  url, reply.status);
  }
  if (is_found && reply.status / 100 != 2) {
    throw Blocked(
        "the schema registry at {} refuses to {}: {}. Nothing is lost: once it takes the schema, "
        "as after a change of the subject's compatibility, start again",
        url, to, reason_in(reply));
  }
  return is_found ? std::optional(std::move(body)) : std::nullopt;
}

std::string path_of(const std::string& subject) {
  return "/subjects/" + percent_encoded(subject);
}

[[noreturn]] void throw_strange_reply() {
  throw Blocked("the schema registry's reply is not of Confluent's API. Check the converter's URL");
}

// Confluent's own serializer runs a schema's rules, which may encrypt fields. Without them we would
// write such a field in the clear, or read its ciphertext as its value.
void refuse_rules(const Json& holder, const char* field, std::string_view owner) {
  const auto rule_set = holder.find(field);
  if (rule_set == holder.end() || !rule_set->is_object()) {
    return;
  }
  // Each phase has a list: domainRules, encodingRules and migrationRules.
  for (const Json& rules : *rule_set) {
    for (const Json& rule : rules.is_array() ? rules : Json::array()) {
      if (!member<bool>(rule, "disabled").value_or(false)) {
        throw Blocked(
            "{} has the rule {} ({}) in its {}. binwake runs no rules, so it can neither encrypt "
            "nor decrypt a field. Keep Confluent's converter for this topic; or remove the rule "
            "from the registry, and hide its columns with column.exclude.list or a mask",
            owner, member<std::string>(rule, "name").value_or("?"),
            member<std::string>(rule, "type").value_or("?"), field);
      }
    }
  }
}

void refuse_subjects_rules(const Json& version, const std::string& subject) {
  refuse_rules(version, "ruleSet", "the schema of the subject " + subject);
}

}  // namespace

std::shared_ptr<Registry> open_registry(const ConverterSpec& converter) {
  return converter.kind == ConverterSpec::Kind::kAvro
             ? std::make_shared<Registry>(converter.avro.registry)
             : nullptr;
}

Registry::Registry(RegistryOptions options)
    : options_(std::move(options)),
      http_({"the schema registry", options_.authorities, options_.identity}) {
  if (!options_.login.empty()) {
    options_.headers.try_emplace("Authorization", http::basic_authorization(options_.login));
  }
}

std::optional<http::HttpReply> Registry::send(const http::HttpRequest& request,
                                              const std::stop_token& stop) {
  try {
    return http_.send(request, stop);
  } catch (const http::HttpError& error) {
    if (error.failure() == http::HttpFailure::kUntrustedCertificate) {
      throw Blocked("{}", error.message());
    }
    return std::nullopt;
  } catch (const Error& error) {
    throw Blocked("{}", error.message());
  }
}

std::optional<Json> Registry::call(const std::string& path, const std::string& body,
                                   std::string_view to, const CallContext& context) {
  constexpr Millis kPauseMax(5000);
  constexpr Millis kReadMax(60'000);
  constexpr int kRoundsPerWarning = 12;
  http::HttpRequest request{.headers = options_.headers,
                            .body = body,
                            .timeouts = {options_.connect_timeout, options_.read_timeout}};
  if (!body.empty()) {
    request.method = "POST";
    request.headers["Content-Type"] = "application/vnd.schemaregistry.v1+json";
  }
  request.headers["Accept"] = "application/json";
  Millis pause(200);
  for (int round = 0; !context.stop.stop_requested(); ++round) {
    for (const std::string& url : options_.urls) {
      request.url = url + path;
      const std::optional<http::HttpReply> reply = send(request, context.stop);
      if (reply && reply->status < 500 && reply->status != 408 && reply->status != 429) {
        return accept(*reply, url, to);
      }
      if (round % kRoundsPerWarning == 0) {
        context.log.warn("waiting for the schema registry at {} to {}: {}", url, to,
                         reply ? reason_in(*reply) : "it does not answer");
      }
    }
    // The timeout grows, so that a slow registry succeeds in the end.
    request.timeouts.read =
        std::max(options_.read_timeout, std::min(2 * request.timeouts.read, kReadMax));
    Clock().sleep(pause, context.stop);
    pause = std::min(2 * pause, kPauseMax);
  }
  throw Stopped();
}

std::string frame_of(int32_t id) {
  std::string frame(1, '\0');
  for (int shift = 24; shift >= 0; shift -= 8) {
    frame += static_cast<char>(id >> shift);
  }
  return frame;
}

std::optional<int32_t> schema_id_of(std::string_view record) {
  if (record.size() < kFrameBytes || record[0] != '\0') {
    return std::nullopt;
  }
  return static_cast<int32_t>(Cursor(record.substr(1)).big(4));
}

Registry::Entry Registry::entry_for(const std::string& subject, const std::string& text,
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

Registry::Entry Registry::resolve(const std::string& subject, const std::string& text,
                                  const CallContext& context) {
  if (!options_.registers && options_.uses_latest) {
    const std::optional<Json> latest = get_version(subject, "latest", context);
    if (!latest) {
      throw Blocked("the schema registry has no subject {}. Register a schema for it", subject);
    }
    refuse_subjects_rules(*latest, subject);
    return {latest->at("id").get<int32_t>(), schema_in(*latest, context)};
  }
  refuse_rules_in_config(subject, context);
  const auto ours = std::make_shared<Schema>();
  ours->read(text);
  if (const std::optional<Entry> found = find_equivalent(subject, *ours, context)) {
    return {found->id, ours};
  }
  // The registry may treat more schemas as equal than we do.
  const bool registers = options_.registers && writes_;
  const std::string path = path_of(subject) + (registers ? "/versions" : "") +
                           (options_.normalizes ? "?normalize=true" : "");
  const std::string to =
      (registers ? "register a schema under " : "look in the subject ") + subject;
  if (const auto reply = call(path, Json{{"schema", text}}.dump(), to, context)) {
    const auto id = reply->at("id").get<int32_t>();
    refuse_subjects_rules(*reply, subject);
    // An older registry replies with the id alone, even if it has added rules.
    if (const auto stored = request_if_allowed(
            fmt::format("/schemas/ids/{}?subject={}", id, percent_encoded(subject)),
            "give a schema of " + subject, context)) {
      refuse_subjects_rules(*stored, subject);
    }
    return {id, ours};
  }
  if (registers) {
    throw Blocked("{} does not answer as a schema registry (status 404). Check the converter's URL",
                  options_.urls.front());
  }
  if (writes_) {
    throw Blocked(
        "the schema registry lacks a schema for the subject {}, and the converter may not register "
        "one. Let it, or register this: {}",
        subject, text);
  }
  const int32_t id = -1 - static_cast<int32_t>(entries_.size());
  return {id, schemas_[id] = ours};
}

// The registry adds these rules to each schema that is registered from now on.
void Registry::refuse_rules_in_config(const std::string& subject, const CallContext& context) {
  const std::string path = "/config/" + percent_encoded(subject) + "?defaultToGlobal=true";
  if (const auto config = request_if_allowed(path, "give the config of " + subject, context)) {
    for (const char* member : {"defaultRuleSet", "overrideRuleSet"}) {
      refuse_rules(*config, member, "the registry's config for the subject " + subject);
    }
  }
}

// For a request that the producer's login may not be allowed, or that a registry may not support.
std::optional<Json> Registry::request_if_allowed(const std::string& path, std::string_view to,
                                                 const CallContext& context) {
  try {
    return call(path, "", to, context);
  } catch (const Blocked& refusal) {
    context.log.debug("{}", refusal.what());
    return std::nullopt;
  }
}

std::optional<Registry::Entry> Registry::find_equivalent(const std::string& subject,
                                                         const Schema& ours,
                                                         const CallContext& context) {
  constexpr size_t kVersionsMax = 100;
  auto versions = call(path_of(subject) + "/versions", "", "list the subject " + subject, context)
                      .value_or(Json::array())
                      .get<std::vector<int64_t>>();
  std::ranges::sort(versions, std::greater());
  versions.resize(std::min(versions.size(), kVersionsMax));
  for (const int64_t version : versions) {
    const std::optional<Json> reply = get_version(subject, std::to_string(version), context);
    // A new version would inherit the latest version's rules, so using an older version must not
    // avoid them.
    if (reply && version == versions.front()) {
      refuse_subjects_rules(*reply, subject);
    }
    try {
      if (reply && schema_in(*reply, context)->is_equivalent(ours)) {
        refuse_subjects_rules(*reply, subject);
        return Entry{reply->at("id").get<int32_t>()};
      }
    } catch (const Blocked&) {
      throw;
    } catch (const Error&) {
      continue;  // what cannot be read is no schema of ours
    }
  }
  return std::nullopt;
}

std::optional<Json> Registry::get_version(const std::string& subject, const std::string& version,
                                          const CallContext& context) {
  return call(path_of(subject) + "/versions/" + version, "", "read the subject " + subject,
              context);
}

void Registry::read_into(Schema& schema, const Json& reply, int depth, const CallContext& context) {
  constexpr int kDepthMax = 16;
  for (const Json& reference : member<Json>(reply, "references").value_or(Json::array())) {
    const auto subject = reference.at("subject").get<std::string>();
    const auto version = std::to_string(reference.at("version").get<int64_t>());
    const auto part = depth < kDepthMax ? get_version(subject, version, context) : std::nullopt;
    if (!part) {
      throw Error("it refers to the subject {}, which the registry does not give", subject);
    }
    read_into(schema, *part, depth + 1, context);
  }
  schema.read(reply.at("schema").get<std::string>());
}

std::shared_ptr<const Schema> Registry::schema_in(const Json& reply, const CallContext& context) {
  auto schema = std::make_shared<Schema>();
  read_into(*schema, reply, 0, context);
  return schema;
}

void Registry::append_as_json(Buffer& out, std::string_view record, const CallContext& context) {
  const Schema& schema = schema_of(record, context);
  avro::append_as_json(out, schema.root(), record.substr(kFrameBytes));
}

const Schema& Registry::schema_of(std::string_view record, const CallContext& context) {
  const std::optional<int32_t> id = schema_id_of(record);
  if (!id) {
    throw Error("it is not Avro in Confluent's wire format, as the config's converter says");
  }
  const std::scoped_lock lock(mutex_);
  if (!schemas_.contains(*id)) {
    const auto reply =
        call(fmt::format("/schemas/ids/{}", *id), "", fmt::format("give schema {}", *id), context);
    if (!reply) {
      throw Error("the schema registry lacks its schema {}", *id);
    }
    try {
      refuse_rules(*reply, "ruleSet", fmt::format("the record's schema {}", *id));
      schemas_.emplace(*id, schema_in(*reply, context));
    } catch (const Json::exception&) {
      throw_strange_reply();
    }
  }
  return *schemas_.at(*id);
}

}  // namespace binwake::avro
