#include "sim/input/yaml_writer.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <string_view>

#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr std::size_t kLineWidth = 100;

bool is_safe_unquoted(std::string_view text) {
  const auto is_word = [](unsigned char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c > 0x7F ||
           c == '_' || c == '/' || c == '.' || c == '+';
  };
  const auto is_safe = [&](char c) {
    return is_word(c) || std::string_view(" -*%@=<>!^$()").find(c) != std::string_view::npos;
  };
  if (text.empty() || text.back() == ' ' || text.starts_with("...")) return false;
  const bool begins_well =
      is_word(text[0]) || (text[0] == '-' && text.size() > 1 && is_word(text[1]));
  return begins_well && std::ranges::all_of(text, is_safe) && lower_case(text) != "null";
}

std::string scalar_text(const std::string& text, bool quoted) {
  if (!quoted && is_safe_unquoted(text)) return text;
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

/// Quotes matter where a key stands for a value, as in the weights of a header.
std::string key_text(const YamlNode& entry) {
  return scalar_text(entry.key, entry.key_quoted && YamlNode::string(entry.key).quoted);
}

void write_block(const YamlNode& node, std::size_t indent, std::string& out) {
  for (const YamlNode& child : node.children) {
    const std::string lead =
        std::string(indent, ' ') + (node.is_map() ? key_text(child) + ":" : "-");
    const std::string line = to_yaml_line(child);
    const bool is_section =
        indent == 0 && !child.children.empty() && !child.children.front().is_scalar();
    if (child.children.empty() || (!is_section && lead.size() + line.size() < kLineWidth)) {
      out.append(lead).append(" ").append(line).append("\n");
    } else if (node.is_list()) {
      // The item's first line shares the dash's.
      const std::size_t start = out.size();
      write_block(child, indent + 2, out);
      out[start + indent] = '-';
    } else {
      out.append(lead).append("\n");
      write_block(child, indent + 2, out);
    }
  }
}

}  // namespace

std::string to_yaml_line(const YamlNode& node) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) return scalar_text(node.text, node.quoted);
  std::string line(1, node.is_map() ? '{' : '[');
  for (const YamlNode& child : node.children) {
    if (line.size() > 1) line += ", ";
    if (node.is_map()) line += key_text(child) + ": ";
    line += to_yaml_line(child);
  }
  return line + (node.is_map() ? '}' : ']');
}

std::string to_yaml_document(const YamlNode& map) {
  std::string out;
  write_block(map, 0, out);
  return out;
}

}  // namespace brokersim
