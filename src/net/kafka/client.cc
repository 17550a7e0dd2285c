#include "net/kafka/client.h"

#include <librdkafka/rdkafka.h>

#include <array>

#include "base/error.h"
#include "net/auth/token.h"
#include "net/kafka/handles.h"
#include "net/kafka/url_check.h"

namespace binwake::kafka {
namespace {

using Reason = std::array<char, 512>;
using Conf = Owned<rd_kafka_conf_t>;

const ClientSettings& producer_defaults() {
  static const ClientSettings settings = {
      {"enable.idempotence", "true"},
      {"enable.gapless.guarantee", "true"},
      {"partitioner", "murmur2_random"},
      {"message.timeout.ms", "0"},
      {"message.max.bytes", std::to_string(kDefaultRecordBytesMax)},
      // The callers bound the queue.
      {"queue.buffering.max.messages", "10000000"},
      {"queue.buffering.max.kbytes", "2147483647"},
  };
  return settings;
}

const ClientSettings& consumer_defaults() {
  static const ClientSettings settings = {
      {"enable.partition.eof", "true"},
      {"enable.auto.commit", "false"},
      // Unlike Java's client, librdkafka would accept damaged records and skip lost ones.
      {"check.crcs", "true"},
      {"auto.offset.reset", "error"},
      // A partition's end shows only after an empty fetch. See Consumer for tiered storage.
      {"fetch.wait.max.ms", "5"},
      {"queued.max.messages.kbytes", "16384"},
  };
  return settings;
}

void configure(rd_kafka_conf_t* conf, const ClientSettings& settings) {
  for (const auto& [name, value] : settings) {
    Reason reason{};
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), reason.data(), reason.size()) !=
        RD_KAFKA_CONF_OK) {
      throw UsageError("{}", reason.data());
    }
  }
}

// librdkafka refuses an initial backoff above the maximum, whereas Java then uses the initial one.
ClientSettings reconnect_backoff(const ClientSettings& settings) {
  const auto millis = [&](const std::string& name, int usual) {
    return settings.contains(name) ? std::stoi(settings.at(name)) : usual;
  };
  // A new client also waits half of this before it dials its second broker.
  const int first = millis("reconnect.backoff.ms", 20);
  const int longest = std::max(first, millis("reconnect.backoff.max.ms", 1000));
  return {{"reconnect.backoff.ms", std::to_string(first)},
          {"reconnect.backoff.max.ms", std::to_string(longest)}};
}

}  // namespace

int partition_of(std::string_view key, int partitions) {
  return rd_kafka_msg_partitioner_murmur2(nullptr, key.data(), key.size(), partitions, nullptr,
                                          nullptr);
}

Client::Client(const ClientSettings& settings, Log& log, DeliveryReport report,
               const std::function<void(rd_kafka_conf_t*)>& adjust)
    : log_(log),
      settings_(settings),
      servers_(settings.at("bootstrap.servers")),
      report_(std::move(report)),
      is_member_(settings.contains("partition.assignment.strategy")) {
  renew_login();

  Conf conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  configure(conf.get(), {{"client.id", "binwake"},
                         {"log_level", settings_.is_from_url ? "6" : "0"},
                         {"socket.nagle.disable", "true"},
                         {"socket.keepalive.enable", "true"},
                         {"ssl.endpoint.identification.algorithm", "https"}});
  configure(conf.get(), report_ ? producer_defaults() : consumer_defaults());
  configure(conf.get(), settings_);
  configure(conf.get(), reconnect_backoff(settings_));
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), [](const rd_kafka_t* handle, int, const char*,
                                          const char* line) {
    if (auto* self = handle == nullptr ? nullptr : static_cast<Client*>(rd_kafka_opaque(handle))) {
      self->on_log(line);
    }
  });
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
    static_cast<Client*>(self)->on_error(code, reason);
  });
  if (report_) {
    rd_kafka_conf_set_dr_msg_cb(conf.get(),
                                [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
                                  static_cast<Client*>(self)->report_(*message);
                                });
  }
  if (settings_.token_source) {
    rd_kafka_conf_enable_sasl_queue(conf.get(), 1);
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(
        conf.get(), [](rd_kafka_t* handle, const char* /*options*/, void* self) {
          static_cast<Client*>(self)->supply_token(handle);
        });
  }
  if (adjust) {
    adjust(conf.get());
  }
  Reason reason{};
  handle_ = rd_kafka_new(report_ ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER, conf.get(), reason.data(),
                         reason.size());
  if (handle_ == nullptr) {
    throw UsageError("the Kafka settings do not work: {}", reason.data());
  }
  [[maybe_unused]] const rd_kafka_conf_t* now_owned_by_the_handle = conf.release();
  if (settings_.token_source) {
    // Renews the token even while nobody polls.
    rd_kafka_error_destroy(rd_kafka_sasl_background_callbacks_enable(handle_));
  }
}

void Client::renew_login() {
  if (!settings_.read_login_again) {
    return;
  }
  try {
    const ClientSettings fresh = settings_.read_login_again();
    for (const auto& [name, value] : fresh) {
      if (name.starts_with("sasl.") || name.starts_with("ssl.")) {
        settings_[name] = value;
      }
    }
    settings_.files = fresh.files;
  } catch (const Error& error) {
    log_.warn_once("keeping the earlier login to Kafka: {}", error.message());
  }
}

void Client::supply_token(rd_kafka_s* handle) {
  try {
    const ClientSettings fresh =
        settings_.read_login_again ? settings_.read_login_again() : ClientSettings();
    const auth::TokenSource& source = (fresh.token_source ? fresh : settings_).token_source.value();
    const auth::Token token = auth::fetch_token(source, closing_.get_token());
    std::vector<const char*> extensions;
    for (const auto& [name, value] : source.extensions) {
      extensions.insert(extensions.end(), {name.c_str(), value.c_str()});
    }
    Reason reason{};
    if (rd_kafka_oauthbearer_set_token(
            handle, token.value.c_str(), token.expiry_epoch_millis, "binwake", extensions.data(),
            extensions.size(), reason.data(), reason.size()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
      // The library quotes a token that has a forbidden character.
      constexpr size_t kSoughtBytes = 16;
      const std::string_view text = reason.data();
      throw Error("the token cannot be used: {}",
                  text.substr(0, text.find(token.value.substr(0, kSoughtBytes))));
    }
  } catch (const std::exception& error) {
    {
      const std::scoped_lock lock(mutex_);
      token_failure_ = error.what();
      is_token_failure_transient_ = dynamic_cast<const TransientError*>(&error) != nullptr;
    }
    rd_kafka_oauthbearer_set_token_failure(handle, error.what());
  }
}

void Client::throw_if_without_token() {
  const std::scoped_lock lock(mutex_);
  if (token_failure_.empty()) {
    return;
  }
  const std::string message =
      fmt::format("cannot log in to Kafka at {}: {}", servers_, token_failure_);
  if (is_token_failure_transient_) {
    throw Unreachable("{}", message);
  }
  throw DeliveryError("{}", message);
}

Client::~Client() {
  closing_.request_stop();
  topics_.clear();
  // A group member has already left its group, or has given up trying.
  rd_kafka_destroy_flags(handle_, is_member_ ? RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE : 0);
}

std::string Client::cluster_id() const {
  char* text = rd_kafka_clusterid(handle_, 0);
  const std::string id = text == nullptr ? "" : text;
  rd_kafka_mem_free(handle_, text);
  return id;
}

TopicHandle Client::open_topic(const std::string& name) const {
  TopicHandle topic(rd_kafka_topic_new(handle_, name.c_str(), nullptr), rd_kafka_topic_destroy);
  if (!topic) {
    throw DeliveryError("cannot use the topic {}: {}", name,
                        rd_kafka_err2str(rd_kafka_last_error()));
  }
  return topic;
}

rd_kafka_topic_t* Client::topic(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return topics_.try_emplace(name, open_topic(name)).first->second.get();
}

int Client::produce(const std::string& topic, std::optional<int32_t> partition, Bytes key,
                    Bytes value) const {
  const std::string_view key_bytes = key.value_or(std::string_view());
  const std::string_view bytes = value.value_or(std::string_view());
  return rd_kafka_producev(handle_, RD_KAFKA_VTYPE_TOPIC, topic.c_str(),                         //
                           RD_KAFKA_VTYPE_PARTITION, partition.value_or(RD_KAFKA_PARTITION_UA),  //
                           RD_KAFKA_VTYPE_KEY, key_bytes.data(), key_bytes.size(),               //
                           RD_KAFKA_VTYPE_VALUE, bytes.data(), bytes.size(),                     //
                           RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_END);
}

Client& Client::long_poll_client() {
  const std::scoped_lock lock(mutex_);
  if (!long_poll_client_) {
    ClientSettings settings = settings_;
    settings["fetch.wait.max.ms"] = "2000";
    long_poll_client_ = std::make_unique<Client>(settings, log_);
  }
  return *long_poll_client_;
}

void Client::serve_long_poll_client() {
  if (const std::unique_lock lock(long_poll_mutex_, std::try_to_lock); lock.owns_lock()) {
    long_poll_client().poll(Millis(0));
  }
}

// Logged failures also reach the error callback, except that a broker has hung up after telling its
// versions. That is all that a broker does to a client with no login.
void Client::on_log(std::string_view line) {
  if (line.find("Disconnected") != std::string_view::npos &&
      line.find("in state UP") != std::string_view::npos) {
    seems_to_need_login_ = true;
  }
}

void Client::on_error(int code, std::string_view reason) {
  // Amazon MSK throttles new connections by refusing their logins.
  const bool is_throttled = reason.find("Too many connects") != std::string_view::npos;
  login_refused_ = login_refused_ || (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && !is_throttled);
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && settings_.read_login_again &&
      settings_.contains("sasl.password")) {
    renew_login();
    rd_kafka_error_destroy(rd_kafka_sasl_set_credentials(
        handle_, settings_["sasl.username"].c_str(), settings_["sasl.password"].c_str()));
  }
  tls_failed_ = tls_failed_ || code == RD_KAFKA_RESP_ERR__SSL;
  if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    last_error_ = settings_.is_from_url ? without_library_advice(reason) : reason;
  }
}

void Client::connect(const std::stop_token& stop) {
  constexpr int kSliceMillis = 100;
  const Instant deadline = std::chrono::steady_clock::now() + kAnswerTimeout;
  const bool checks_url = settings_.is_from_url && !*settings_.has_logged_in;
  UrlCheck url_check(settings_, log_);
  while (true) {
    // Waiting for the cluster's id asks about no topic, so it works without any right.
    const bool has_answered = rd_kafka_controllerid(handle_, kSliceMillis) >= 0;
    poll(Millis(0));
    throw_if_broken();
    if (has_answered) {
      *settings_.has_logged_in = true;
      return;
    }
    if (stop.stop_requested()) {
      throw Stopped();
    }
    throw_if_without_token();
    if (login_refused_ && *settings_.has_logged_in) {
      throw Unreachable("Kafka at {} refused the login{}", servers_, last_error_clause());
    }
    if (login_refused_) {
      throw DeliveryError("Kafka at {} refused the login{}. {}", servers_, last_error_clause(),
                          advice());
    }
    if (checks_url && tls_failed_) {
      url_check.after_tls_failure(stop);
    } else if (checks_url) {
      url_check.while_waiting(seems_to_need_login_);
    }
    if (tls_failed_) {
      throw DeliveryError("TLS with Kafka at {} failed{}. {}", servers_, last_error_clause(),
                          advice());
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Unreachable(
          "no Kafka broker at {} answered within {} s{}. {}. Also check that the broker is up and "
          "runs Kafka 0.11 or later",
          servers_, kAnswerTimeout.count() / 1000, last_error_clause(), advice());
    }
    poll(Millis(10));
  }
}

std::string_view Client::advice() const {
  if (settings_.is_from_url) {
    if (login_refused_) {
      return "Check the user and the password, and sasl-mechanism in the URL (default: "
             "scram-sha-512)";
    }
    return tls_failed_ ? "Check the host, ssl-ca, ssl-cert and ssl-key in the URL"
                       : "Check the URL, and whether the broker needs TLS (kafkas://) or a login";
  }
  // Connect only.
  if (login_refused_) {
    return "Check sasl.mechanism and the credentials in sasl.jaas.config";
  }
  // Connect only.
  return tls_failed_ ? "Check security.protocol and the ssl.truststore and ssl.keystore settings"
                     : "Check bootstrap.servers and security.protocol";
}

int Client::poll(Millis wait) {
  return rd_kafka_poll(handle_, static_cast<int>(wait.count()));
}

void Client::wait_for_reports(Instant since) {
  rd_kafka_flush(handle_, 2);
  warn_if_long(since);
}

void Client::warn_if_long(Instant since, std::string_view cause) {
  constexpr Millis kWarningPeriod{10'000};
  if (settings_.worker_hooks.give_up.stop_requested()) {
    throw Unreachable(
        "gave up waiting for Kafka at {}{}. What it has not acknowledged is sent again", servers_,
        last_error_clause());
  }
  const Instant now = std::chrono::steady_clock::now();
  if (now - std::max(since, last_warning_) >= kWarningPeriod) {
    last_warning_ = now;
    log_.warn("waiting for Kafka at {} for {} s now{}{}. Nothing is lost meanwhile", servers_,
              std::chrono::duration_cast<std::chrono::seconds>(now - since).count(),
              last_error_clause(), cause);
  }
}

void Client::back_off(Instant since, Millis pause, std::string_view cause) {
  poll(pause);
  throw_if_broken();
  warn_if_long(since, cause);
}

void Client::throw_if_broken() const {
  Reason reason{};
  const rd_kafka_resp_err_t code = rd_kafka_fatal_error(handle_, reason.data(), reason.size());
  if (code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE) {
    throw DeliveryError("Kafka at {} is too old: {}. Use Kafka 0.11 or later", servers_,
                        reason.data());
  }
  if (code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED) {
    throw DeliveryError(
        "Kafka at {} lets this user write nothing idempotently. Allow it to Write to its topics; "
        "before Kafka 2.8, also allow it IdempotentWrite on the cluster",
        servers_);
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw DeliveryError(
        "the producer for Kafka at {} has failed: {}. Fix that and start again; what was not "
        "acknowledged is then sent again",
        servers_, reason.data());
  }
}

std::string Client::last_error_clause() const {
  return last_error_.empty() ? "" : " (" + last_error_ + ')';
}

void throw_if_topic_is_missing(int code, const std::string& topic) {
  if (code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION || code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC ||
      code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    throw MissingTopic("cannot write to the topic {}: {}. Check that it exists", topic,
                       error_text(code));
  }
}

std::string_view library_version() {
  return rd_kafka_version_str();
}

}  // namespace binwake::kafka
