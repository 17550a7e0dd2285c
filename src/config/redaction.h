#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace binwake::config {

// Redaction of command-line arguments. Any argument may be a misplaced URL or setting.

// `text` with `***` for the password of a URL, a hash's salt, and the value of a secret setting
// such as `database.password=`.
std::string without_secrets(std::string_view text);

// Whether an operand is meant as a URL, even if it lacks its scheme, and not as a file.
bool is_url(const std::string& text);

// Whether `text` is, or holds, a URL of the form `scheme://user:password@host`.
bool has_url_password(std::string_view text);

// Redacts `message` where it quotes the argument `typed`, or the login in that argument's URL.
std::string without_secrets_of(std::string message, std::string_view typed);

// Throws UsageError if a URL or a secret setting was given as a file name, because a "no such file"
// error would print the secret. `wanted` describes the expected argument.
void refuse_secret_as_file(const std::string& path, std::string_view wanted);

// A connector's config, as the REST API sends and stores it.
using Properties = std::map<std::string, std::string>;

constexpr std::string_view kSecretMask = "********";

// Judges by the name alone, so that it also works for connectors that binwake does not run.
bool is_secret_key(const std::string& key);

// Whether `masked` would hide all or part of the value.
bool holds_secret(const std::string& key, const std::string& value);

// Masks each secret: a whole value, a part of a URL, or the salt in a key. A config provider's
// placeholder is not a secret.
Properties masked(const Properties& config);

// The inverse of `masked`: replaces each mask in `given` with the secret from `stored`. Throws
// UsageError for a mask that matches no stored secret.
Properties unmasked(const Properties& given, const Properties& stored);
// Restores the masked salt in one key.
std::string unmasked_key(const std::string& key, const Properties& stored);

// The keys of `config` whose secret comes from the stored config, because the request `given` masks
// the secret or, in a PATCH, omits the key.
std::set<std::string> kept_secrets(const Properties& given, const Properties& config);

// A config file that was saved from the API has masks in place of its secrets.
void warn_of_masked_values(const Settings& settings, Diagnostics& diagnostics);
// A masked salt is an error, because it would silently make every hash wrong.
void refuse_masked_salts(const Settings& settings, Diagnostics& diagnostics);

}  // namespace binwake::config
