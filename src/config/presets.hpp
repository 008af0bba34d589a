#pragma once

namespace headrace::config {

/// The text of presets.yaml, which the build embeds.
extern const char* const presets_yaml;

}  // namespace headrace::config
