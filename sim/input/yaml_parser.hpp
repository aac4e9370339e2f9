#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/input/yaml_node.hpp"

namespace brokersim {

inline constexpr std::size_t kMostYamlBytes = std::size_t{32} << 20U;
inline constexpr std::size_t kDeepestNesting = 64;
/// Keys and values, and their text, counted after aliases are expanded.
inline constexpr std::size_t kMostYamlNodes = 4'000'000;
inline constexpr std::size_t kMostExpandedBytes = std::size_t{128} << 20U;

// These throw InputError, also for a repeated key, a second document or a limit.
YamlNode read_yaml(const std::filesystem::path& file);
YamlNode parse_yaml(std::string_view text, std::string source_name);
/// A value from elsewhere, such as the command line: all of it gets this origin.
YamlNode parse_yaml_value(std::string_view text, const Origin& origin);

/// Each document of another tool's file, such as Kubernetes manifests. Tags are passed over, and of
/// a repeated key the last counts. Its InputError never quotes the text, which may hold a password.
std::vector<YamlNode> parse_yaml_documents(std::string_view text, const Origin& source);

}  // namespace brokersim
