// What the values of a rabbitmq.conf mean in a scenario.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "engine/topology/pattern.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/definitions/rabbitmq_conf.hpp"
#include "sim/scenario/definitions/source_builder.hpp"
#include "sim/scenario/limits.hpp"

namespace brokersim {
namespace {

using ConfValues = std::map<std::string, YamlNode>;

/// `2GB` or `512Mi`. A unit with an i counts in 1024s, and any other in `base`.
std::optional<std::int64_t> conf_bytes(std::string_view text, double base) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<std::int64_t> number = parse_integer(text.substr(0, digits));
  const std::string unit = lower_case(text.substr(digits));
  if (!number || unit.empty()) return number;
  const std::size_t power = std::string_view("kmgtp").find(unit[0]);
  const std::string rest = unit.substr(1);
  const bool is_binary = rest == "i" || rest == "ib";
  if (power == std::string_view::npos || !(is_binary || rest.empty() || rest == "b")) return {};
  const double bytes = static_cast<double>(*number) *
                       std::pow(is_binary ? 1024 : base, static_cast<double>(power + 1));
  return static_cast<std::int64_t>(std::min(bytes, 1e18));
}

/// `1w2d` or `90s`. A week is w, and a fortnight f.
std::optional<std::int64_t> conf_milliseconds(std::string_view text) {
  static const std::map<std::string_view, double> units{
      {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 36e5}, {"d", 864e5}, {"w", 6048e5}, {"f", 12096e5}};
  if (const std::optional<std::int64_t> plain = parse_integer(text)) return plain;
  double sum = 0;
  while (!text.empty()) {
    const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::size_t end = std::min(text.find_first_of("0123456789", unit_start), text.size());
    const std::optional<double> number = parse_number(text.substr(0, unit_start));
    const auto unit = units.find(text.substr(unit_start, end - unit_start));
    if (!number || unit == units.end()) return {};
    sum += *number * unit->second;
    text.remove_prefix(end);
  }
  return static_cast<std::int64_t>(std::min(sum, 1e18));
}

class ConfTranslator {
 public:
  ConfTranslator(ConfValues values, SourceBuilder& notes)
      : values_(std::move(values)), notes_(notes) {}

  YamlNode translate(const YamlNode& advanced_timeout) {
    take_consumer_timeout(advanced_timeout);
    take_connection_max();
    if (const auto bytes = whole("max_message_size", 1, kMostMessageBytes))
      put("broker", "max_message_size", fmt::format("{}B", *bytes));
    take_watermark();
    if (const auto seconds = whole("heartbeat", 0, 65'535))
      put("heartbeat", *seconds == 0 ? "false" : fmt::format("{}s", *seconds));
    take_default_queue_type();
    take_cluster_settings();
    if (!values_.empty()) {
      std::vector<std::string> keys;
      for (const auto& [key, value] : values_) keys.push_back(key);
      notes_.remark(
          {}, fmt::format("Not simulated, of the broker's settings: {}.", fmt::join(keys, ", ")));
    }
    return std::move(settings_);
  }

 private:
  /// Makes it the current setting. False if it is not set.
  bool take(const std::string& key) {
    auto entry = values_.extract(key);
    if (entry.empty()) return false;
    current_ = std::move(entry.mapped());
    current_.key = key;
    return true;
  }

  void refuse(std::string_view expected) {
    const bool is_placeholder = current_.text.find_first_of("${") != std::string::npos;
    notes_.note(current_.origin,
                fmt::format("the setting {} is ignored: {}", current_.key,
                            is_placeholder ? "its value is a placeholder"
                                           : fmt::format("it is not {}", expected)));
  }

  std::optional<std::int64_t> whole(const std::string& key, std::int64_t least, std::int64_t most) {
    if (!take(key)) return {};
    const std::optional<std::int64_t> number = parse_integer(current_.text);
    if (number && *number >= least && *number <= most) return number;
    refuse(fmt::format("a whole number from {} to {}", least, most));
    return {};
  }

  std::optional<std::int64_t> size(const std::string& key) {
    if (!take(key)) return {};
    const std::optional<std::int64_t> bytes = conf_bytes(current_.text, 1000);
    if (bytes.value_or(0) > 0) return bytes;
    refuse("a size such as 2GB");
    return {};
  }

  [[nodiscard]] YamlNode here(std::string text) const {
    YamlNode node = YamlNode::plain(std::move(text));
    node.origin = node.key_origin = current_.origin;
    return node;
  }

  YamlNode& section(const std::string& name, YamlNode empty = YamlNode::map()) {
    YamlNode* found = settings_.find(name);
    return found != nullptr ? *found : settings_.add(name, std::move(empty));
  }

  void put(const std::string& key, std::string text) { settings_.set(key, here(std::move(text))); }
  void put(const std::string& name, const std::string& key, std::string text) {
    section(name).set(key, here(std::move(text)));
  }

  void take_consumer_timeout(const YamlNode& advanced) {
    if (!advanced.is_null()) values_["consumer_timeout"] = advanced;
    if (!take("consumer_timeout")) return;
    const bool is_off = advanced.is("undefined") || advanced.is("false");
    const std::int64_t milliseconds = parse_integer(current_.text).value_or(0);
    if (is_off || milliseconds > kLongestDuration / kMillisecond) {
      put("broker", "consumer_timeout", "false");
    } else if (milliseconds > 0) {
      const bool is_minutes = milliseconds % 60'000 == 0;
      put("broker", "consumer_timeout",
          is_minutes ? fmt::format("{}min", milliseconds / 60'000)
                     : fmt::format("{}ms", milliseconds));
    } else {
      refuse("a number of milliseconds");
    }
  }

  void take_connection_max() {
    std::optional<std::int64_t> least;
    for (const char* key : {"connection_max", "ranch_connection_max"}) {
      if (values_.contains(key) && values_.at(key).is("infinity")) values_.erase(key);
      if (const auto most = whole(key, 1, 4'000'000'000))
        least = std::min(*most, least.value_or(*most));
    }
    if (least) put("broker", "connection_max", std::to_string(*least));
  }

  void take_watermark() {
    const std::string relative = "vm_memory_high_watermark.relative";
    const std::optional<std::int64_t> total = size("total_memory_available_override_value");
    std::optional<std::int64_t> bytes = size("vm_memory_high_watermark.absolute");
    if (bytes) {
      values_.erase(relative);
    } else if (total && take(relative)) {
      const double share = parse_number(current_.text).value_or(0);
      if (share <= 0 || share > 1) return refuse("a share above 0 and up to 1");
      bytes = std::max<std::int64_t>(std::llround(share * static_cast<double>(*total)), 1);
    }
    if (!bytes) return;
    put("broker", "memory_limit", fmt::format("{}B", *bytes));
    notes_.remark(current_.origin,
                  "broker.memory_limit is the whole watermark, but counts only messages, so a "
                  "real node's alarm comes sooner");
  }

  void take_default_queue_type() {
    if (!take("default_queue_type")) return;
    for (const char* type : {"classic", "quorum", "stream"}) {
      if (current_.is(type) || current_.is(fmt::format("rabbit_{}_queue", type)))
        return put("default_queue_type", type);
    }
    refuse("classic, quorum or stream");
  }

  void note_for_clusters(std::string_view remedy) {
    section("cluster_notes", YamlNode::list())
        .children.push_back(
            here(fmt::format("the setting {} is ignored: {}", current_.key, remedy)));
  }

  void take_cluster_settings() {
    if (const auto seconds = whole("net_ticktime", 1, 86'400))
      put("cluster", "net_tick_time", fmt::format("{}s", *seconds));
    if (take("cluster_partition_handling")) {
      if (current_.is("ignore") || current_.is("pause_minority") || current_.is("autoheal")) {
        put("cluster", "partition_handling", current_.text);
      } else {
        note_for_clusters("only ignore, pause_minority and autoheal are simulated");
      }
    }
    for (const char* key : {"queue_leader_locator", "queue_master_locator"}) {
      if (take(key) && !current_.is("client-local"))
        note_for_clusters("give the queues an x-queue-leader-locator, or a policy with one");
    }
    if (take("quorum_queue.initial_cluster_size") && !current_.is("3"))
      note_for_clusters("give the queues an x-quorum-initial-group-size");
  }

  /// Those that are not taken yet.
  ConfValues values_;
  SourceBuilder& notes_;
  YamlNode current_;
  YamlNode settings_ = YamlNode::map();
};

constexpr std::string_view kDefaultPolicyLead = "default_policies.operator.";

/// A value that makes no sense stays text, for the importer to refuse.
YamlNode default_policy_value(std::string_view key, const std::string& text) {
  std::optional<std::int64_t> number = parse_integer(text);
  if (key == "expires" || key == "message-ttl") number = conf_milliseconds(text);
  if (key.ends_with("-bytes")) number = conf_bytes(text, 1024);
  return number ? YamlNode::plain(std::to_string(*number)) : YamlNode::string(text);
}

YamlNode default_policy(const YamlNode& fields, const std::string& vhost) {
  YamlNode item{.origin = fields.origin};
  item.add("component", YamlNode::plain("operator_policy"));
  item.add("name", YamlNode::string(fields.key));
  item.add("vhost", YamlNode::string(vhost));
  YamlNode& value = item.add("value", YamlNode::map());
  value.add("pattern", YamlNode::string(field_text(fields, "queue-pattern", ".*")));
  value.add("apply-to", YamlNode::string(field_text(fields, "apply-to", "all")));
  YamlNode& definition = value.add("definition", YamlNode::map());
  for (const YamlNode& field : fields.children) {
    if (field.key.ends_with("-pattern") || field.key == "apply-to") continue;
    definition.add(field.key, default_policy_value(field.key, field.text));
  }
  return item;
}

std::set<std::string> vhosts_used_by(const YamlNode& source) {
  std::set<std::string> vhosts{main_vhost(source)};
  for (const YamlNode& item : items_in(source, "vhosts")) vhosts.insert(field_text(item, "name"));
  for (const YamlNode& item : items_in(source, "queues"))
    vhosts.insert(field_text(item, "vhost", *vhosts.begin()));
  return vhosts;
}

}  // namespace

YamlNode RabbitmqConf::settings(SourceBuilder& notes) const {
  for (const auto& [key, origin] : replaced_)
    notes.remark(origin, fmt::format("this {} replaces that of an earlier file", key));
  ConfValues values = values_;
  std::erase_if(values,
                [](const auto& entry) { return entry.first.starts_with(kDefaultPolicyLead); });
  return ConfTranslator(std::move(values), notes).translate(advanced_timeout_);
}

std::vector<YamlNode> RabbitmqConf::default_policies(const YamlNode& source) const {
  std::map<std::string, YamlNode> fields_by_name;
  for (const auto& [key, value] : values_) {
    if (!key.starts_with(kDefaultPolicyLead)) continue;
    const std::vector<std::string_view> words = split(key, '.');
    std::string field(words.back());
    std::ranges::replace(field, '_', '-');
    const std::string name(words.at(2));
    fields_by_name.try_emplace(name, YamlNode{.key = name, .origin = value.origin})
        .first->second.set(field, value);
  }
  std::vector<YamlNode> policies;
  for (const auto& [name, fields] : fields_by_name) {
    const engine::Pattern pattern(field_text(fields, "vhost-pattern", ".*"));
    for (const std::string& vhost : vhosts_used_by(source)) {
      if (pattern.error().empty() && pattern.matches(vhost))
        policies.push_back(default_policy(fields, vhost));
    }
  }
  return policies;
}

}  // namespace brokersim
