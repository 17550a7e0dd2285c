#include <algorithm>

#include "base/binary_text.h"
#include "base/json_tree.h"
#include "encode/avro/registry_api.h"
#include "model/bad_event.h"

namespace binwake::avro {
namespace {

std::string artifact_path(const std::string& group, const std::string& artifact) {
  return fmt::format("/groups/{}/artifacts/{}", percent_encoded(group), percent_encoded(artifact));
}

std::string global_id_path(const Json& version) {
  return fmt::format("/ids/globalIds/{}", version.at("globalId").get<int64_t>());
}

// The order of an object's members does not count.
bool is_same_document(const std::string& one, const std::string& other) {
  return nlohmann::json::parse(one) == nlohmann::json::parse(other);
}

// Apicurio's core API, in its versions 2 and 3. A subject is an artifact in the options' group.
class ApicurioApi : public RegistryApi {
 public:
  explicit ApicurioApi(RegistryClient& client)
      : client_(client),
        options_(client.options()),
        is_third_(options_.api == RegistryOptions::Api::kApicurio3) {}

  std::optional<RegisteredSchema> find_latest(const std::string& subject,
                                              const CallContext& context) override {
    const std::vector<Json> versions = list_versions(subject, context);
    const auto schema =
        versions.empty() ? nullptr : schema_at(global_id_path(versions[0]), context);
    return schema ? std::optional(RegisteredSchema{id_of(versions[0]), schema}) : std::nullopt;
  }

  std::optional<int64_t> find_id(const Wanted& wanted, bool registers,
                                 const CallContext& context) override {
    for (const Json& version : list_versions(wanted.subject, context)) {
      if (is_equivalent(global_id_path(version), wanted, context)) {
        return id_of(version);
      }
    }
    const auto reply = registers ? client_.call(registration_of(wanted), context) : std::nullopt;
    if (!reply) {
      return std::nullopt;
    }
    return id_of(is_third_ ? reply->at("version") : *reply);
  }

  std::shared_ptr<const Schema> find_schema(int64_t id, const CallContext& context) override {
    return schema_at(
        fmt::format("/ids/{}/{}", options_.uses_content_ids ? "contentIds" : "globalIds", id),
        context);
  }

 private:
  [[nodiscard]] int64_t id_of(const Json& version) const {
    return version.at(options_.uses_content_ids ? "contentId" : "globalId").get<int64_t>();
  }

  // The newest that are in use, newest first.
  std::vector<Json> list_versions(const std::string& subject, const CallContext& context) {
    const auto get_page = [&](size_t offset) {
      // Version 2 has no other order.
      return client_.call(
          {fmt::format("{}/versions?offset={}&limit={}{}", artifact_path(options_.group, subject),
                       offset, kVersionsMax, is_third_ ? "&orderby=globalId&order=asc" : ""),
           "list the subject " + subject},
          context);
    };
    std::optional<Json> page = get_page(0);
    if (const size_t count = page ? page->at("count").get<size_t>() : 0; count > kVersionsMax) {
      page = get_page(count - kVersionsMax);
    }
    auto versions = page ? page->at("versions").get<std::vector<Json>>() : std::vector<Json>();
    std::erase_if(versions, [](const Json& version) {
      const std::optional<std::string> state = member<std::string>(version, "state");
      return state == "DISABLED" || state == "DRAFT";
    });
    std::ranges::reverse(versions);
    return versions;
  }

  [[nodiscard]] RegistryClient::Request registration_of(const Wanted& wanted) const {
    // Version 2 takes the name in a header.
    if (!std::ranges::all_of(wanted.subject, [](char c) { return c >= ' ' && c <= '~'; })) {
      // Connect only.
      throw Blocked(
          "Apicurio allows only ASCII in an artifact's name, which would be {}. Set "
          "schema.name.adjustment.mode=avro",
          to_text(wanted.subject));
    }
    const std::string type = wanted.avro != nullptr ? "AVRO" : "KCONNECT";
    RegistryClient::Request request{
        .path = fmt::format("/groups/{}/artifacts?ifExists={}", percent_encoded(options_.group),
                            is_third_ ? "FIND_OR_CREATE_VERSION" : "RETURN_OR_UPDATE"),
        .to = "register a schema under " + wanted.subject,
        .body = wanted.text,
        .headers = {{"Content-Type", "application/json"}}};
    if (is_third_) {
      Json artifact = {{"artifactId", wanted.subject}, {"artifactType", type}};
      artifact["firstVersion"]["content"] = {{"content", wanted.text},
                                             {"contentType", "application/json"}};
      request.body = to_text(artifact);
    } else {
      request.headers["X-Registry-ArtifactId"] = wanted.subject;
      request.headers["X-Registry-ArtifactType"] = type;
    }
    return request;
  }

  bool is_equivalent(const std::string& path, const Wanted& wanted, const CallContext& context) {
    if (wanted.avro == nullptr) {
      const std::optional<std::string> text = get_content(path, context);
      return text && is_same_document(*text, wanted.text);
    }
    try {
      const std::shared_ptr<const Schema> schema = schema_at(path, context);
      return schema && schema->is_equivalent(*wanted.avro);
    } catch (const Blocked&) {
      throw;
    } catch (const Error&) {
      return false;  // what cannot be read is no schema of ours
    }
  }

  std::optional<std::string> get_content(const std::string& path, const CallContext& context) {
    return client_.call_for_text({path, "give the schema " + path}, context);
  }

  std::shared_ptr<const Schema> schema_at(const std::string& path, const CallContext& context) {
    const auto schema = std::make_shared<Schema>();
    return read_into(*schema, path, 0, context) ? schema : nullptr;
  }

  // Returns false if the registry has nothing at that path.
  bool read_into(Schema& schema, const std::string& path, int depth, const CallContext& context) {
    const std::optional<std::string> text = get_content(path, context);
    if (!text) {
      return false;
    }
    const Json references =
        client_.call({path + "/references", "give the references of " + path}, context)
            .value_or(Json::array());
    for (const Json& reference : references) {
      const auto version =
          depth < kReferenceDepthMax ? get_referenced(reference, context) : std::nullopt;
      if (!version || !read_into(schema, global_id_path(*version), depth + 1, context)) {
        throw Error("it refers to the subject {}, which the registry does not give",
                    reference.at("artifactId").get<std::string>());
      }
    }
    schema.read(*text);
    return true;
  }

  std::optional<Json> get_referenced(const Json& reference, const CallContext& context) {
    const auto artifact = reference.at("artifactId").get<std::string>();
    const std::string group = member<std::string>(reference, "groupId").value_or("default");
    return client_.call({fmt::format("{}/versions/{}{}", artifact_path(group, artifact),
                                     percent_encoded(reference.at("version").get<std::string>()),
                                     is_third_ ? "" : "/meta"),
                         "read the subject " + artifact},
                        context);
  }

  RegistryClient& client_;
  const RegistryOptions& options_;
  bool is_third_;
};

}  // namespace

std::unique_ptr<RegistryApi> make_apicurio_api(RegistryClient& client) {
  return std::make_unique<ApicurioApi>(client);
}

}  // namespace binwake::avro
