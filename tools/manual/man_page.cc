#include <fmt/format.h>

#include "base/text.h"
#include "base/version.h"
#include "manual/reading.h"
#include "manual/writers.h"

namespace binwake::manual {
namespace {

constexpr std::string_view kExitStatuses = R"(.SH EXIT STATUS
.TP
.B 0
The command succeeded.
.TP
.B 1
The command failed, or a check found a problem. The message on stderr gives the cause.
.TP
.B 2
An argument, the pipeline file or the config is wrong.
)";

// Escapes `text`, so that a command copied from the page works in a shell.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string usage_of(const cli::Parameter& parameter) {
  std::string usage;
  for (const std::string& spelling : parameter.spellings) {
    usage += fmt::format("{}\\fB{}\\fR", usage.empty() ? "" : ", ", roff(spelling));
  }
  if (!parameter.value.empty()) {
    usage += fmt::format("{}\\fI{}\\fR", usage.empty() ? "" : " ", roff(parameter.value));
  }
  return usage;
}

std::string synopsis_section(const cli::CommandInfo& command) {
  std::string text = fmt::format(".SH SYNOPSIS\n.B {}\n", join(command.words, " "));
  if (!command.commands.empty()) {
    text += "\\fICOMMAND\\fR\n";
  }
  for (const cli::Parameter& operand : command.operands) {
    const std::string usage = usage_of(operand) + (operand.is_repeatable ? "..." : "");
    text += (operand.is_required ? usage : '[' + usage + ']') + '\n';
  }
  for (const cli::Parameter& option : command.options) {
    text += option.is_required ? usage_of(option) + '\n' : "";
  }
  return text + "[\\fIOPTION\\fR...]\n";
}

std::string parameters_section(std::string_view title,
                               const std::vector<cli::Parameter>& parameters) {
  std::string text = parameters.empty() ? "" : fmt::format(".SH {}\n", title);
  for (const cli::Parameter& parameter : parameters) {
    text += fmt::format(".TP\n{}\n{}\n", usage_of(parameter), roff(parameter.help));
  }
  return text;
}

std::string commands_section(const cli::CommandInfo& command) {
  std::string text = command.commands.empty() ? "" : ".SH COMMANDS\n";
  for (const cli::CommandInfo& each : command.commands) {
    text += fmt::format(".TP\n.BR {} (1)\n{}\n", roff(join(each.words, "-")), roff(each.summary));
  }
  return text;
}

struct Footer {
  std::string prose;
  std::string examples;
};

// A footer has paragraphs, then optionally "Examples:" with one example on each line.
Footer footer_in_roff(std::string_view text) {
  Footer footer;
  bool is_in_examples = false;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find("\n\n", start), text.size());
    std::string paragraph;
    for (const std::string& line : split(text.substr(start, end - start), '\n')) {
      if (line == "Example:" || line == "Examples:") {
        is_in_examples = true;
      } else if (is_in_examples) {
        footer.examples += (footer.examples.empty() ? "" : ".PP\n") + roff(line) + '\n';
      } else {
        paragraph += roff(line) + '\n';
      }
    }
    footer.prose += paragraph.empty() ? "" : ".PP\n" + paragraph;
    start = end + 2;
  }
  return footer;
}

}  // namespace

std::string write_man_page(const cli::CommandInfo& command, std::string_view date) {
  const std::string name = join(command.words, "-");
  const std::string summary = roff(command.summary);
  const Footer footer = footer_in_roff(command.footer);
  std::string page =
      fmt::format(".TH {} 1 {} \"binwake {}\"\n.nh\n.ad l\n", to_upper(name), date, version());
  page += fmt::format(".SH NAME\n{} \\- {}\n", roff(name), summary);
  page += synopsis_section(command);
  page += fmt::format(".SH DESCRIPTION\n{}{}\n{}", summary, summary.ends_with('.') ? "" : ".",
                      footer.prose);
  page += commands_section(command);
  page += parameters_section("OPERANDS", command.operands);
  page += parameters_section("OPTIONS", command.options);
  page += kExitStatuses;
  page += footer.examples.empty() ? "" : ".SH EXAMPLES\n" + footer.examples;
  page += ".SH SEE ALSO\n";
  if (command.words.size() == 1) {
    return page +
           "The manual is in\n.I share/doc/binwake\nunder the prefix of the installation, such as "
           "/usr.\n";
  }
  const std::span parent(command.words.begin(), command.words.end() - 1);
  return page + fmt::format(".BR {} (1)\n", roff(join(parent, "-")));
}

}  // namespace binwake::manual
