#include "app/cli/target.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/native/capture.h"
#include "config/redaction.h"
#include "config/settings.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

using Names = std::vector<std::string>;

// Splits `text` at the separators of `form`, such as DB.TABLE=DB.TABLE. A name that contains a
// separator needs backticks.
Names read_names(std::string_view option, std::string_view text, std::string_view form) {
  const auto is_mark = [](char c) { return c == '.' || c == '='; };
  Names names(1);
  std::string marks;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_quoted && text.substr(i).starts_with("``")) {
      names.back() += text[++i];
    } else if (text[i] == '`') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && is_mark(text[i])) {
      marks += text[i];
      names.emplace_back();
    } else {
      names.back() += text[i];
    }
  }
  std::string wanted;
  std::ranges::copy_if(form, std::back_inserter(wanted), is_mark);
  if (is_quoted || marks != wanted || std::ranges::count(names, "") > 0) {
    throw UsageError("{} {} is not of the form {}", option, config::without_secrets(text), form);
  }
  return names;
}

Naming read_naming(const TargetArguments& arguments) {
  Naming naming;
  for (const std::string& text : arguments.renamed_databases) {
    const Names names = read_names("--rename-database", text, "DB=DB");
    naming.databases[names[0]] = names[1];
  }
  for (const std::string& text : arguments.renamed_tables) {
    const Names names = read_names("--rename-table", text, "DB.TABLE=DB.TABLE");
    naming.tables[{names[0], names[1]}] = {names[2], names[3]};
  }
  for (const std::string& text : arguments.renamed_columns) {
    const Names names = read_names("--rename-column", text, "DB.TABLE.COLUMN=NAME");
    naming.columns.push_back({{names[0], names[1]}, names[2], names[3]});
  }
  for (const std::string& text : arguments.skipped_columns) {
    const Names names = read_names("--skip-column", text, "DB.TABLE.COLUMN");
    naming.columns.push_back({{names[0], names[1]}, names[2]});
  }
  return naming;
}

std::string shell_word(const std::string& text) {
  static const Pattern plain(R"([\w@%+=:,./-]+)");
  if (plain.matches(text)) {
    return text;
  }
  std::string word = "'";
  for (const char c : text) {
    word += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return word + '\'';
}

}  // namespace

std::string shell_command(std::string command, const Names& words) {
  for (const std::string& word : words) {
    std::string safe = config::without_secrets(word);
    // Without its password, the URL still works: the command asks for it.
    constexpr std::string_view kMaskedPassword = ":***@";
    if (const size_t at = safe.find(kMaskedPassword); at != std::string::npos) {
      safe.replace(at, kMaskedPassword.size(), "@");
    }
    command += ' ' + shell_word(safe);
  }
  return command;
}

std::string TargetArguments::skip_command(const Names& source,
                                          const std::string& apply_name) const {
  Names words = source;
  words.insert(words.end(), {"--to", url, "--name", apply_name});
  if (state_database != TargetArguments().state_database) {
    words.insert(words.end(), {"--state-database", state_database});
  }
  if (!option_file.empty()) {
    words.insert(words.end(), {"--defaults-file", option_file});
  }
  return shell_command("binwake offsets skip", words);
}

replica::Spec TargetArguments::read_spec() const {
  constexpr size_t kNameBytesMax = 255;
  replica::Spec spec{.name = name,
                     .state_database = state_database,
                     .naming = read_naming(*this),
                     .allows_overwrite = allows_overwrite};
  for (const std::string& word : split(join(accepted_risks, ","), ',')) {
    const std::optional<replica::Risk> risk = replica::risk_named(word);
    if (!risk) {
      throw UsageError("--accept {} names no risk. Give one of {}", config::without_secrets(word),
                       replica::risk_names());
    }
    spec.accepted_risks.insert(*risk);
  }
  if (name.size() > kNameBytesMax || state_database.empty()) {
    throw UsageError("--name takes at most {} bytes, and --state-database needs a name",
                     kNameBytesMax);
  }
  return spec;
}

std::string TargetArguments::name_for(const MySqlUrl& source) const {
  if (!name.empty()) {
    return name;
  }
  return source.database.empty() ? "direct" : "direct:" + source.database;
}

std::unique_ptr<replica::Target> TargetArguments::parse(const replica::Spec& spec) const {
  return replica::parse_target(replica::registry(),
                               {url, spec, options, option_file, config::read_text_file});
}

std::unique_ptr<replica::Target> open_target(const TargetArguments& arguments,
                                             const replica::Spec& spec,
                                             const std::stop_token& stop) {
  std::unique_ptr<replica::Target> target = arguments.parse(spec);
  target->log_in(ask_for_password, stop);
  return target;
}

operations::StoredConnector open_state(const operations::StateArguments& arguments,
                                       const TargetArguments& to, Log& log,
                                       const std::stop_token& stop) {
  const std::vector<std::string>& paths = arguments.config.paths;
  const bool has_url = std::ranges::any_of(paths, config::is_url);
  if (!has_url && to.url.empty()) {
    return {arguments, log, stop};
  }
  if (has_url && (paths.size() > 1 || to.url.empty())) {
    throw UsageError(
        "for an apply from a server, give only the source's URL, and --to with the target's");
  }
  replica::Spec spec{.name = to.name, .state_database = to.state_database};
  std::optional<MySqlUrl> url;
  if (has_url) {
    url = resolve_url(paths[0], to.option_file);
    spec.name = to.name_for(*url);
  } else if (spec.name.empty()) {
    spec.name = setup::load_connector_name(arguments.config, log);
  }
  const std::shared_ptr<replica::StateClient> client =
      open_target(to, spec, stop)->open_state(stop);
  // An apply from Kafka has neither an offset nor a server.
  SourceOptions source;
  if (url) {
    if (!client->load_offset("")) {
      throw Error(
          "{} is not there. Give the same source, --to, --name and --state-database as to apply",
          client->place());
    }
    source = {.endpoint = with_password(*url, stop),
              .selection = config::native::select_tables({}, url->database)};
  }
  return {{.name = spec.name,
           .topic_prefix = std::string(replica::kHistoryName),
           .offsets = client,
           .history = client},
          source,
          [client] { return client->is_apply_running(); },
          log,
          stop};
}

void add_naming(CLI::App& app, TargetArguments& target) {
  const std::string help = "Its name on the target";
  add_list(app, "--rename-database", target.renamed_databases, "DB=DB", help);
  add_list(app, "--rename-table", target.renamed_tables, "DB.TABLE=DB.TABLE", help);
  add_list(app, "--rename-column", target.renamed_columns, "DB.TABLE.COLUMN=NAME", help);
  add_list(app, "--skip-column", target.skipped_columns, "DB.TABLE.COLUMN", "Leave it out");
}

void add_overrides(CLI::App& app, TargetArguments& target) {
  app.add_flag("--allow-overwrite", target.allows_overwrite,
               "Start to write to tables that already have rows on the target");
  add_list(app, "--accept", target.accepted_risks, "RISK",
           "Only warn of this risk, which a stop has named");
}

void add_target_options(CLI::App& app, TargetArguments& target, replica::Registry types) {
  using Kind = replica::OptionInfo::Kind;
  add_option_file(app, target.option_file);
  for (const replica::DestinationType& type : types) {
    for (const auto& [name, kind, value_name, help] : type.options) {
      if (app.get_option_no_throw(name) != nullptr) {
        continue;  // several types may have one option
      }
      const auto keep = [&target, key = name](const Names& values) {
        target.options[key] = values;
      };
      if (kind == Kind::kFlag) {
        app.add_flag_callback(name, std::bind_front(keep, Names()), help);
      } else if (kind == Kind::kValue) {
        app.add_option_function<Names>(name, keep, help)
            ->type_name(value_name)
            ->expected(1)
            ->allow_extra_args(false);
      } else {
        app.add_option_function<Names>(name, keep, help + "; repeatable")
            ->type_name(value_name)
            ->allow_extra_args(false);
      }
    }
  }
}

void add_apply_target(CLI::App& app, TargetArguments& target) {
  CLI::Option* to =
      app.add_option("--to", target.url, "For an apply: its target. CONFIG is then its source")
          ->type_name("URL");
  app.add_option("--name", target.name, "As given to apply")->type_name("NAME")->needs(to);
  app.add_option("--state-database", target.state_database, "As given to apply")
      ->type_name("DB")
      ->needs(to);
  add_target_options(app, target);
}

}  // namespace binwake::cli
