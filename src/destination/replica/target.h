#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/noncopyable.h"
#include "destination/replica/check.h"
#include "destination/replica/replica_destination.h"
#include "destination/replica/spec.h"
#include "model/source_options.h"
#include "state/stores.h"

namespace binwake::verify {
class Reader;
struct RepairDialect;
}  // namespace binwake::verify

namespace binwake::replica {

// The name under which apply's history records stand.
constexpr std::string_view kHistoryName = "apply";

// The state of an apply as another process sees it, for `snapshot` and `offsets skip`. It takes no
// lock, and ignores the offset's key. The running apply picks up what is appended to the history.
class StateClient : public state::OffsetStore, public state::HistoryStore {
 public:
  [[nodiscard]] std::string place() const override = 0;
  virtual bool is_apply_running() = 0;
};

// Asks for the password of an account, such as "cdc at db1:3306". Absent if nobody can be asked.
using PasswordPrompt = std::function<std::optional<std::string>(const std::string& account)>;

// A replica on the server that a URL names. It outlives what its methods return.
class Target : public Polymorphic {
 public:
  // The spec that it was given, with what the URL adds.
  [[nodiscard]] virtual const Spec& spec() const = 0;
  // Called once, before the methods below. Asks for a password if the server wants one.
  virtual void log_in(const PasswordPrompt& ask, const std::stop_token& stop) = 0;

  // Connects, and writes nothing yet. Called again for each restart. From a connector's topics,
  // `source` has only the metrics, and no host.
  virtual std::unique_ptr<ReplicaDestination> open_destination(const SourceOptions& source,
                                                               const Clock& clock, Log& log,
                                                               const std::stop_token& stop) = 0;
  // The client may outlive the target.
  virtual std::shared_ptr<StateClient> open_state(const std::stop_token& stop) = 0;

  // For `doctor`: adds checks named target.*, and writes nothing. They should fail wherever an
  // apply of `tables` would refuse to start. An Error that it throws is reported as target.login.
  virtual void check(const SourceOptions& source, std::span<const TablePtr> tables,
                     doctor::Checks& checks, Log& log, const std::stop_token& stop) = 0;

  // For `verify`. destination/verify/reader.h has both types.
  virtual std::unique_ptr<verify::Reader> open_reader(const std::stop_token& stop) = 0;
  [[nodiscard]] virtual verify::RepairDialect repair_dialect() const = 0;
};

// A command-line option of one type of destination. Every command that names a target takes it.
struct OptionInfo {
  enum class Kind : uint8_t { kFlag, kValue, kList };

  // Such as --map-type.
  std::string name;
  Kind kind = Kind::kFlag;
  // For the help, such as DB.TABLE.COLUMN=TYPE. Empty for a flag.
  std::string value_name;
  std::string help;
};

// The options that the user gave, by name. A flag has no values.
using OptionValues = std::map<std::string, std::vector<std::string>>;

// What the user has said about a target.
struct TargetRequest {
  std::string url;
  Spec spec;
  // Only options of the URL's own type.
  OptionValues options;
  // The path given with --defaults-file, or empty.
  std::string option_file;
  // Reads a small text file that the user wrote, as UTF-8. Throws Error.
  std::function<std::string(const std::string& path)> read_text_file;
  // The folder that a relative path in the URL starts from. Empty for the working directory.
  std::filesystem::path folder;
  // Whether a missing login may come from this process's variables and its user's files.
  bool lends_logins = true;
};

// An entry of the registry.
struct DestinationType {
  // In lower case, without the ://.
  std::vector<std::string> schemes;
  // For messages, such as mysql://user:password@host:port/database.
  std::string url_form;
  std::vector<OptionInfo> options;
  // Makes no connection. Throws UsageError, which never quotes the URL.
  std::function<std::unique_ptr<Target>(const TargetRequest&)> parse;
};

}  // namespace binwake::replica
