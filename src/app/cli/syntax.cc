#include "app/cli/syntax.h"

#include <algorithm>

#include "base/error.h"
#include "config/redaction.h"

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

}  // namespace

Naming read_naming(const NamingArguments& arguments) {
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

CLI::Option* add_config(CLI::App& app, config::ConfigRequest& request, std::string& state_folder) {
  add_list(app, "--set", request.overrides, "KEY=VALUE", "Override a setting");
  app.add_option("--state-dir", state_folder,
                 "For local state and the copy of Kafka's (default: ~/.local/state/binwake)")
      ->type_name("DIR");
  return app
      .add_option("CONFIG", request.paths,
                  "Worker and connector files (properties, JSON or YAML), merged left to right")
      ->type_name("");
}

void add_tables(CLI::App& app, std::vector<std::string>& tables) {
  app.add_option("--table", tables, "Only this table; repeatable, and * is a wildcard")
      ->type_name("DB.TABLE")
      ->allow_extra_args(false);
}

void add_list(CLI::App& app, const std::string& name, std::vector<std::string>& values,
              const std::string& type, const std::string& help) {
  app.add_option(name, values, help + "; repeatable")->type_name(type)->allow_extra_args(false);
}

void add_naming(CLI::App& app, NamingArguments& naming) {
  const std::string help = "Its name on the target";
  add_list(app, "--rename-database", naming.renamed_databases, "DB=DB", help);
  add_list(app, "--rename-table", naming.renamed_tables, "DB.TABLE=DB.TABLE", help);
  add_list(app, "--rename-column", naming.renamed_columns, "DB.TABLE.COLUMN=NAME", help);
  add_list(app, "--skip-column", naming.skipped_columns, "DB.TABLE.COLUMN", "Leave it out");
}

void add_zone(CLI::App& app, std::string& zone) {
  app.add_option("--timezone", zone, "For times that name no zone: Asia/Seoul, KST, +09:00")
      ->type_name("ZONE");
}

void add_option_file(CLI::App& app, std::string& path) {
  app.add_option("--defaults-file", path,
                 "A MySQL option file with the user and password, in place of ~/.my.cnf")
      ->type_name("FILE");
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

CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type);
}

}  // namespace binwake::cli
