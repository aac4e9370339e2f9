// Reads the syntax of rabbitmq.conf. conf_settings.cpp says what the values mean.

#include "sim/scenario/definitions/rabbitmq_conf.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "sim/input/text.hpp"

namespace brokersim {
namespace {

/// Each is a key, or how some begin.
constexpr std::array kKeptConfKeys{"consumer_timeout",
                                   "default_queue_type",
                                   "connection_max",
                                   "ranch_connection_max",
                                   "max_message_size",
                                   "heartbeat",
                                   "net_ticktime",
                                   "cluster_partition_handling",
                                   "vm_memory_high_watermark.",
                                   "total_memory_available_override_value",
                                   "disk_free_limit.",
                                   "default_policies.operator.",
                                   "default_limits.vhosts.",
                                   "channel_max",
                                   "consumer_max_per_channel",
                                   "queue_leader_locator",
                                   "queue_master_locator",
                                   "quorum_queue.initial_cluster_size"};

bool is_kept_conf_key(std::string_view key) {
  return std::ranges::any_of(kKeptConfKeys, [&](std::string_view kept) {
    return kept.ends_with('.') ? key.starts_with(kept) : key == kept;
  });
}

bool is_conf_key(std::string_view key) {
  return !key.empty() && lower_case(key).find_first_not_of(
                             "abcdefghijklmnopqrstuvwxyz0123456789_-.\\") == std::string::npos;
}

/// A # begins a comment anywhere but between single quotes.
std::string_view conf_value(std::string_view text) {
  text = trimmed(text);
  const std::size_t closing = text.find('\'', 1);
  if (text.starts_with('\'') && closing != std::string_view::npos)
    return text.substr(1, closing - 1);
  return trimmed(text.substr(0, text.find('#')));
}

YamlNode conf_node(std::string_view value, const Origin& origin) {
  YamlNode node = YamlNode::plain(std::string(value.substr(0, find_invalid_utf8(value))));
  node.origin = origin;
  return node;
}

}  // namespace

RabbitmqConf::Extras RabbitmqConf::read(std::string_view text, const Origin& before,
                                        bool defaults) {
  Extras extras;
  const char line_end = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  Origin origin{before.source, before.line};
  for (const std::string_view whole_line : split(text, line_end)) {
    ++origin.line;
    const std::string_view line = trimmed(whole_line);
    if (line.empty() || line.starts_with('#') || line.starts_with("{{")) continue;
    const std::size_t equals = line.find('=');
    const std::string key(trimmed(line.substr(0, equals)));
    if (equals == std::string_view::npos || !is_conf_key(key)) {
      if (line.starts_with("include ") || line.starts_with("include\t")) {
        extras.includes.emplace_back(conf_value(line.substr(std::string_view("include").size())));
      } else if (key.find("{{") == std::string::npos) {
        extras.faults.push_back(origin);
      }
      continue;
    }
    const std::string_view value = conf_value(line.substr(equals + 1));
    if (key.ends_with("load_definitions") || key == "definitions.local.path")
      extras.definitions = value;
    if (!is_kept_conf_key(key)) continue;
    if (!defaults) {
      const auto earlier = values_.find(key);
      if (earlier != values_.end() && earlier->second.text != value &&
          earlier->second.origin.source != origin.source)
        replaced_[key] = origin;
      values_[key] = conf_node(value, origin);
    } else if (value.find("{{") == std::string_view::npos) {
      set_default(key, conf_node(value, origin));
    }
  }
  return extras;
}

void RabbitmqConf::read_advanced(std::string_view text, const Origin& before) {
  // Without comments and blanks, the term reads {consumer_timeout,VALUE}.
  constexpr std::string_view kLead = "{consumer_timeout,";
  std::string terms;
  Origin origin{before.source, before.line};
  for (const std::string_view line : split(text, '\n')) {
    std::ranges::copy_if(line.substr(0, line.find('%')), std::back_inserter(terms),
                         [](char c) { return c != ' ' && c != '\t' && c != '\r'; });
  }
  const std::size_t start = terms.find(kLead);
  if (start == std::string::npos) return;
  origin.line += origin_at(text, text.rfind("consumer_timeout"), before).line;
  const std::string_view rest = std::string_view(terms).substr(start + kLead.size());
  advanced_timeout_ = conf_node(rest.substr(0, rest.find('}')), origin);
}

}  // namespace brokersim
