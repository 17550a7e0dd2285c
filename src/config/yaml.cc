#include "config/yaml.h"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

namespace binwake::config {
namespace {

// Guard against a yaml-cpp loop: at a token that cannot start a document, such as a comma after the
// last brace, the parser returns empty documents forever. This handler throws there.
class StallCheck : public YAML::EventHandler {
 public:
  static void run(const std::string& text) {
    std::istringstream in(text);
    YAML::Parser parser(in);
    for (StallCheck check; parser.HandleNextDocument(check);) {
    }
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "no document starts here");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

}  // namespace

std::vector<YAML::Node> parse_yaml(const std::string& text) {
  StallCheck::run(text);
  return YAML::LoadAll(text);
}

}  // namespace binwake::config
