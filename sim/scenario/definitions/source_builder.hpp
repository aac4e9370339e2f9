#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/definitions/rabbitmq_conf.hpp"

namespace brokersim {

/// Joins exports, operator resources and settings into one source for the importer. Beside an
/// export's keys, a source may have these:
///
///   settings      what rabbitmq.conf says, in a scenario's words
///   not_imported  sentences that become warnings of a run
///   remarks       sentences that only `import` and `check` print
///   has_export    false if it holds only operator resources
class SourceBuilder {
 public:
  /// Throws InputError unless it has the form of RabbitMQ's export.
  void add_export(YamlNode root);
  void add_item(const std::string& section, YamlNode item);
  /// For what has no bearing on messages.
  void count(const std::string& section, std::size_t items = 1);
  /// The tag of a RabbitMQ image gives the version, if no export does.
  void add_image_tag(const YamlNode& tag);
  void add_cluster_name(const std::string& name) { clusters_.insert(name); }

  void note(const Origin& origin, std::string text);
  void remark(const Origin& origin, std::string text);
  RabbitmqConf& conf() { return conf_; }

  [[nodiscard]] bool has_topology() const;
  YamlNode finish();
  /// If set, finish() first copies the exports here.
  std::vector<YamlNode>* whole_exports = nullptr;

 private:
  void append(const std::string& section, YamlNode item);
  void take_export(YamlNode root, bool is_alone);
  void take_version(const YamlNode* version);
  void note_templates();

  std::vector<YamlNode> exports_;
  YamlNode source_ = YamlNode::map();
  bool has_items_ = false;
  std::vector<std::pair<std::string, std::size_t>> counts_;
  YamlNode image_tag_;
  std::set<std::string> clusters_;
  RabbitmqConf conf_;
};

}  // namespace brokersim
