#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/input/yaml_node.hpp"

namespace brokersim {

class SourceBuilder;

/// The settings of rabbitmq.conf files that bear on a simulation. The rest, which hold passwords,
/// are dropped as they are read. No message quotes a line or a value.
class RabbitmqConf {
 public:
  /// What a text has beside settings.
  struct Extras {
    /// The patterns of its `include` lines.
    std::vector<std::string> includes;
    /// Lines that RabbitMQ would refuse.
    std::vector<Origin> faults;
    /// The path of `load_definitions`.
    std::string definitions;
  };

  /// A later value replaces an earlier one, unless it is one of a chart's `defaults`.
  /// `before` is the line above the text's first.
  Extras read(std::string_view text, const Origin& before, bool defaults = false);
  /// advanced.config, which alone can turn consumer_timeout off.
  void read_advanced(std::string_view text, const Origin& before);
  /// For what a chart would write into the file.
  void set_default(const std::string& key, const YamlNode& value) { values_.emplace(key, value); }

  [[nodiscard]] bool empty() const { return values_.empty() && advanced_timeout_.is_null(); }

  /// `broker`, `cluster`, `heartbeat` and `default_queue_type`, as a scenario writes them, and
  /// `cluster_notes` on what a cluster would miss. What it cannot take becomes a note.
  [[nodiscard]] YamlNode settings(SourceBuilder& notes) const;
  /// `default_policies.operator.*`, as the parameters that they make in the source's virtual hosts.
  [[nodiscard]] std::vector<YamlNode> default_policies(const YamlNode& source) const;

 private:
  std::map<std::string, YamlNode> values_;
  /// Where a file last changed what another file had set.
  std::map<std::string, Origin> replaced_;
  YamlNode advanced_timeout_;
};

}  // namespace brokersim
