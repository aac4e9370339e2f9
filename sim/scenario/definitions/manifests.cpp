#include "sim/scenario/definitions/manifests.hpp"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "sim/input/field_table.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/definitions/forms.hpp"
#include "sim/scenario/definitions/json_tree.hpp"
#include "sim/scenario/definitions/operator_resources.hpp"
#include "sim/scenario/definitions/sanitise.hpp"

namespace brokersim {
namespace {

/// How deeply YAML may be nested inside the strings of other YAML.
constexpr int kDeepestEmbedding = 3;

/// Unquoted words become strings, as for Kubernetes and Helm; a scenario would take `10s` for a
/// time.
void type_as_json(YamlNode& node) {
  for (YamlNode& child : node.children) type_as_json(child);
  if (node.is_null()) node.text.clear();
  if (node.is_scalar() && to_field(node).as<std::string>() != nullptr)
    node.quoted = YamlNode::string(node.text).quoted;
}

std::string from_base64(const std::string& text) {
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(text);
  return {bytes.begin(), bytes.end()};
}

/// Whether {{ }} is the likely cause of a mistake on that line. Inside quotes elsewhere, it is not.
bool is_template_at(std::string_view text, int mistake_line) {
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (++number == mistake_line && holds_any(line, {"{{"})) return true;
    if (line.starts_with("{{")) return true;
    if (number >= mistake_line - 1 && number <= mistake_line + 1 && trimmed(line).starts_with("{{"))
      return true;
  }
  return false;
}

/// A text that stands in a file's value.
struct EmbeddedText {
  /// In lower case.
  std::string key;
  std::string text;
  /// Where the value begins: for a block, at the line above its text.
  Origin origin;
  bool is_block = false;

  static EmbeddedText of(const YamlNode& value) {
    return {lower_case(value.key), value.text, value.origin,
            value.text.find('\n') != std::string::npos};
  }

  [[nodiscard]] Origin in_file(const Origin& inside) const {
    return {origin.source, origin.line + (is_block ? inside.line : 0)};
  }

  void place(YamlNode& node) const {
    node.origin = in_file(node.origin);
    node.key_origin = in_file(node.key_origin);
    for (YamlNode& child : node.children) place(child);
  }

  [[nodiscard]] YamlNode as_json() const {
    try {
      YamlNode root = parse_json_tree(checked_utf8(text, origin), origin);
      place(root);
      return root;
    } catch (const InputError& error) {
      const Mistake& mistake = error.mistakes().front();
      if (is_template_at(text, mistake.origin.line))
        throw unrendered_template(in_file(mistake.origin));
      throw InputError(in_file(mistake.origin), mistake.cause, mistake.remedy);
    }
  }
};

/// Whether it is a list of what an export has under that key.
bool is_section_of_export(const YamlNode& section) {
  if (!is_kept_section(section.key) || !section.is_list() || section.children.empty()) return false;
  const char* field = section.key == "bindings"     ? "source"
                      : section.key == "policies"   ? "pattern"
                      : section.key == "parameters" ? "component"
                                                    : "name";
  return section.children.front().find(field) != nullptr;
}

bool is_rabbitmq_image(std::string_view repository) {
  return repository.substr(repository.rfind('/') + 1) == "rabbitmq";
}

class ManifestSearch {
 public:
  explicit ManifestSearch(SourceBuilder& builder) : builder_(builder) {}

  void search_document(YamlNode root) {
    type_as_json(root);
    // A scenario's own topology, and the copy in a result folder, are no part of a broker's.
    if (root.find("duration") != nullptr && root.find("apiVersion") == nullptr) return;
    if (root.find("apiVersion") == nullptr) take_sections(root);
    search(root);
  }

 private:
  void search(const YamlNode& node) {
    if (node.is_scalar()) return search_text(EmbeddedText::of(node));
    const std::string kind = field_text(node, "kind");
    if (field_text(node, "apiVersion").starts_with("rabbitmq.com/") && !kind.ends_with("List") &&
        kind != "RabbitmqCluster")
      return add_operator_resource(node, builder_);
    if (kind == "Secret" || kind == "ConfigMap") return search_data(node, kind == "Secret");
    if (kind == "CustomResourceDefinition") return;
    if (holds_any(lower_case(node.key), {"definition"})) take_sections(node);
    take_image(node);
    take_chart_settings(node);
    for (const YamlNode& child : node.children) {
      // kubectl keeps a second copy of each object among its annotations.
      if (child.key != "annotations") search(child);
    }
  }

  void search_data(const YamlNode& object, bool is_secret) {
    const YamlNode* plain = object.find(is_secret ? "stringData" : "data");
    for (const YamlNode& entry : items_in(object, is_secret ? "data" : "binaryData")) {
      if (plain != nullptr && plain->find(entry.key) != nullptr) continue;
      const EmbeddedText decoded{lower_case(entry.key), from_base64(entry.text), entry.origin};
      if (decoded.text.empty() && !entry.text.empty() && holds_any(decoded.key, {"definition"})) {
        if (holds_any(entry.text, {"{{"})) throw unrendered_template(entry.origin);
        throw entry.error("this is not base64",
                          "decrypt it first, or put plain text under stringData");
      }
      search_text(decoded);
    }
    if (plain != nullptr) search(*plain);
  }

  /// Definitions written in YAML, where a section is a list, or the JSON inside a list's brackets.
  void take_sections(const YamlNode& map) {
    YamlNode root{.kind = YamlNode::Kind::map, .origin = map.origin};
    bool has_sections = false;
    for (const YamlNode& entry : map.children) {
      const bool is_counted = entry.key == "users" || entry.key.ends_with("permissions");
      if (entry.key.ends_with("_version") || entry.key == "original_vhost_name" ||
          entry.key == "default_queue_type" || (is_counted && entry.is_list())) {
        root.add(entry.key, entry);
      } else if (is_section_of_export(entry)) {
        has_sections = true;
        root.add(entry.key, entry);
      } else if (is_kept_section(entry.key) && trimmed(entry.text).starts_with('{')) {
        EmbeddedText items = EmbeddedText::of(entry);
        items.text = "[" + items.text + "]";
        has_sections = is_section_of_export(root.add(entry.key, items.as_json())) || has_sections;
      }
    }
    if (!has_sections) return;
    for (const YamlNode& section : root.children) note_unknown_fields(section);
    if (field_text(map, "enabled") == "false")
      builder_.remark(map.origin, "these definitions are imported, though `enabled` is false");
    builder_.add_export(std::move(root));
  }

  /// A chart may have names of its own, such as `routingKey`, that its templates translate.
  void note_unknown_fields(const YamlNode& section) {
    if (!is_kept_section(section.key) || section.key == "vhosts") return;
    std::set<std::string> noted;
    for (const YamlNode& item : section.children) {
      for (const YamlNode& field : item.children) {
        if (is_kept_field(section.key, field.key) || !noted.insert(field.key).second) continue;
        builder_.note(
            field.key_origin,
            fmt::format("the field {} of {} is ignored: RabbitMQ's definitions have no "
                        "such field; if a chart reads it, import what `helm template` prints",
                        in_quotes(field.key), section.key));
      }
    }
  }

  void take_image(const YamlNode& map) {
    const YamlNode* image = map.find("image");
    if (image == nullptr) return;
    if (const YamlNode* tag = image->find("tag")) {
      const bool is_of_chart = map.find("loadDefinition") != nullptr || map.key == "rabbitmq";
      if (is_rabbitmq_image(field_text(*image, "repository", is_of_chart ? "rabbitmq" : "")))
        builder_.add_image_tag(*tag);
      return;
    }
    const std::string name = image->text.substr(0, image->text.find('@'));
    const std::size_t colon = name.rfind(':');
    if (colon == std::string::npos || !is_rabbitmq_image(name.substr(0, colon))) return;
    YamlNode tag = *image;
    tag.text = name.substr(colon + 1);
    builder_.add_image_tag(tag);
  }

  /// Values from which the common charts write lines of rabbitmq.conf.
  void take_chart_settings(const YamlNode& map) {
    RabbitmqConf& conf = builder_.conf();
    const std::string watermark = "vm_memory_high_watermark.";
    const YamlNode* value = map.find("value");
    if (map.key == "memoryHighWatermark" && field_text(map, "enabled") == "true" &&
        value != nullptr)
      conf.set_default(watermark + field_text(map, "type", "relative"), *value);
    if (const YamlNode* size = map.find("rabbitmqMemoryHighWatermark")) {
      conf.set_default(watermark + field_text(map, "rabbitmqMemoryHighWatermarkType", "absolute"),
                       *size);
    }
    for (const char* key : {"partitionHandling", "rabbitmqClusterPartitionHandling"}) {
      if (const YamlNode* mode = map.find(key))
        conf.set_default("cluster_partition_handling", *mode);
    }
  }

  void search_text(EmbeddedText found) {
    const bool is_named = holds_any(found.key, {"definition", "defs"});
    // JSON in base64 begins in one of these ways.
    if (is_named && (found.text.starts_with("ey") || found.text.starts_with("ew")))
      found = {found.key, from_base64(found.text), found.origin};
    const std::string_view text = trimmed(without_byte_order_mark(found.text));
    if (text.starts_with('{') && !text.starts_with("{{")) {
      search_json(found, is_named);
    } else if (is_named && found.key.ends_with(".json") && text.starts_with("{{")) {
      throw unrendered_template(found.origin);
    } else if (holds_any(found.key, {"advanced"})) {
      builder_.conf().read_advanced(found.text, found.in_file({}));
    } else if (found.key.ends_with(".conf") || found.key.ends_with("config") ||
               found.key.ends_with("configuration")) {
      builder_.conf().read(found.text, found.in_file({}), found.key == "configuration");
    } else if (found.is_block && (found.key.starts_with("values") || found.key.ends_with(".yaml") ||
                                  holds_any(text, {"apiVersion:"}))) {
      search_embedded_yaml(found);
    }
  }

  void search_json(const EmbeddedText& found, bool is_named) {
    const bool has_sections =
        holds_any(found.text, {"\"queues\"", "\"exchanges\"", "\"vhosts\"", "\"policies\"",
                               "\"bindings\"", "\"users\"", "\"rabbit_version\""});
    const bool is_of_rabbitmq =
        holds_any(found.text, {"\"rabbit_version\"", "\"vhosts\"", "\"vhost\"", "\"auto_delete\""});
    if (!has_sections || !(is_named || is_of_rabbitmq)) return;
    YamlNode root = found.as_json();
    if (root.find("rabbit_version") != nullptr || (is_named && root.find("users") != nullptr) ||
        std::ranges::any_of(root.children, is_section_of_export))
      builder_.add_export(std::move(root));
  }

  /// Argo CD and Flux keep a chart's values as text, and `extraDeploy` whole manifests.
  void search_embedded_yaml(const EmbeddedText& found) {
    if (depth_ == kDeepestEmbedding || !mentions_rabbitmq_topology(found.text)) return;
    std::vector<YamlNode> documents;
    try {
      documents = parse_yaml_documents(found.text, found.origin);
    } catch (const InputError&) {
      builder_.note(found.origin,
                    "a text that may hold a topology is ignored: it is not valid YAML; if it is a "
                    "template, import what `helm template` prints");
    }
    ++depth_;
    for (YamlNode& document : documents) {
      found.place(document);
      search_document(std::move(document));
    }
    --depth_;
  }

  SourceBuilder& builder_;
  int depth_ = 0;
};

}  // namespace

void search_manifest(const YamlNode& document, SourceBuilder& builder) {
  ManifestSearch(builder).search_document(document);
}

void search_yaml(std::string_view text, const Origin& source, SourceBuilder& builder) {
  std::vector<YamlNode> documents;
  try {
    documents = parse_yaml_documents(text, source);
  } catch (const InputError& error) {
    const Origin& origin = error.mistakes().front().origin;
    if (is_template_at(text, origin.line)) throw unrendered_template(origin);
    throw;
  }
  for (YamlNode& document : documents) ManifestSearch(builder).search_document(std::move(document));
}

}  // namespace brokersim
