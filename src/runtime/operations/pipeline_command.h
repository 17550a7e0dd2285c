#pragma once

#include <string>
#include <vector>

#include "config/native/pipeline.h"

// Command lines that a message gives the user to copy.
namespace binwake::operations {

// `command`, and then the words, quoted for a shell and without their secrets.
std::string shell_command(std::string command, const std::vector<std::string>& words);

// The arguments by which another command finds the pipeline's state.
std::vector<std::string> words_naming(const config::native::Pipeline& pipeline);
// Only the flags among them.
std::vector<std::string> flags_naming(const config::native::Pipeline& pipeline);

}  // namespace binwake::operations
