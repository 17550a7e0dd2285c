#include <algorithm>

#include "base/binary_text.h"
#include "base/json_tree.h"
#include "encode/avro/registry_api.h"
#include "model/bad_event.h"
#include "model/setting_ids.h"

namespace binwake::avro {
namespace {

std::string path_of(const std::string& subject) {
  return "/subjects/" + percent_encoded(subject);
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
            "from the registry, and hide its columns with {} or a mask",
            owner, member<std::string>(rule, "name").value_or("?"),
            member<std::string>(rule, "type").value_or("?"), field, setting::kExcludeColumns);
      }
    }
  }
}

void refuse_subjects_rules(const Json& version, const std::string& subject) {
  refuse_rules(version, "ruleSet", "the schema of the subject " + subject);
}

class ConfluentApi : public RegistryApi {
 public:
  explicit ConfluentApi(RegistryClient& client) : client_(client) {}

  std::optional<RegisteredSchema> find_latest(const std::string& subject,
                                              const CallContext& context) override {
    const std::optional<Json> latest = get_version(subject, "latest", context);
    if (!latest) {
      return std::nullopt;
    }
    refuse_subjects_rules(*latest, subject);
    return RegisteredSchema{latest->at("id").get<int64_t>(), schema_in(*latest, context)};
  }

  std::optional<int64_t> find_id(const Wanted& wanted, bool registers,
                                 const CallContext& context) override {
    const std::string& subject = wanted.subject;
    refuse_rules_in_config(subject, context);
    if (const std::optional<int64_t> found = find_equivalent(subject, *wanted.avro, context)) {
      return found;
    }
    // The registry may treat more schemas as equal than we do.
    const auto reply = client_.call(
        {.path = path_of(subject) + (registers ? "/versions" : "") +
                 (client_.options().normalizes ? "?normalize=true" : ""),
         .to = (registers ? "register a schema under " : "look in the subject ") + subject,
         .body = Json{{"schema", wanted.text}}.dump(),
         .headers = {{"Content-Type", "application/vnd.schemaregistry.v1+json"}}},
        context);
    if (!reply) {
      return std::nullopt;
    }
    const auto id = reply->at("id").get<int64_t>();
    refuse_subjects_rules(*reply, subject);
    // An older registry replies with the id alone, even if it has added rules.
    if (const auto stored = request_if_allowed(
            {fmt::format("/schemas/ids/{}?subject={}", id, percent_encoded(subject)),
             "give a schema of " + subject},
            context)) {
      refuse_subjects_rules(*stored, subject);
    }
    return id;
  }

  std::shared_ptr<const Schema> find_schema(int64_t id, const CallContext& context) override {
    const auto reply = client_.call(
        {fmt::format("/schemas/ids/{}", id), fmt::format("give schema {}", id)}, context);
    if (!reply) {
      return nullptr;
    }
    refuse_rules(*reply, "ruleSet", fmt::format("the record's schema {}", id));
    return schema_in(*reply, context);
  }

 private:
  // The registry adds these rules to each schema that is registered from now on.
  void refuse_rules_in_config(const std::string& subject, const CallContext& context) {
    const std::string path = "/config/" + percent_encoded(subject) + "?defaultToGlobal=true";
    if (const auto config = request_if_allowed({path, "give the config of " + subject}, context)) {
      for (const char* member : {"defaultRuleSet", "overrideRuleSet"}) {
        refuse_rules(*config, member, "the registry's config for the subject " + subject);
      }
    }
  }

  // For a request that the producer's login may not be allowed, or that a registry may not support.
  std::optional<Json> request_if_allowed(const RegistryClient::Request& request,
                                         const CallContext& context) {
    try {
      return client_.call(request, context);
    } catch (const Blocked& refusal) {
      context.log.debug("{}", refusal.what());
      return std::nullopt;
    }
  }

  std::optional<int64_t> find_equivalent(const std::string& subject, const Schema& ours,
                                         const CallContext& context) {
    auto versions =
        client_.call({path_of(subject) + "/versions", "list the subject " + subject}, context)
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
          return reply->at("id").get<int64_t>();
        }
      } catch (const Blocked&) {
        throw;
      } catch (const Error&) {
        continue;  // what cannot be read is no schema of ours
      }
    }
    return std::nullopt;
  }

  std::optional<Json> get_version(const std::string& subject, const std::string& version,
                                  const CallContext& context) {
    return client_.call({path_of(subject) + "/versions/" + version, "read the subject " + subject},
                        context);
  }

  void read_into(Schema& schema, const Json& reply, int depth, const CallContext& context) {
    for (const Json& reference : member<Json>(reply, "references").value_or(Json::array())) {
      const auto subject = reference.at("subject").get<std::string>();
      const auto version = std::to_string(reference.at("version").get<int64_t>());
      const auto part =
          depth < kReferenceDepthMax ? get_version(subject, version, context) : std::nullopt;
      if (!part) {
        throw Error("it refers to the subject {}, which the registry does not give", subject);
      }
      read_into(schema, *part, depth + 1, context);
    }
    schema.read(reply.at("schema").get<std::string>());
  }

  std::shared_ptr<const Schema> schema_in(const Json& reply, const CallContext& context) {
    auto schema = std::make_shared<Schema>();
    read_into(*schema, reply, 0, context);
    return schema;
  }

  RegistryClient& client_;
};

}  // namespace

std::unique_ptr<RegistryApi> make_confluent_api(RegistryClient& client) {
  return std::make_unique<ConfluentApi>(client);
}

}  // namespace binwake::avro
