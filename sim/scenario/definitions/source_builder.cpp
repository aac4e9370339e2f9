#include "sim/scenario/definitions/source_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/definitions/sanitise.hpp"

namespace brokersim {
namespace {

/// The numbers that it begins with, such as 3.8.0 of `3.8.0+rc.1`; empty if there are none.
std::string version_in(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  text = text.substr(0, std::min<std::size_t>(text.find_first_not_of("0123456789."), 16));
  return text.starts_with('.') ? "" : std::string(text);
}

YamlNode string_at(const Origin& origin, std::string text) {
  YamlNode node = YamlNode::string(std::move(text));
  node.origin = origin;
  return node;
}

}  // namespace

void SourceBuilder::add_export(YamlNode root) {
  const auto is_of_export = [](const YamlNode& section) {
    return is_kept_section(section.key) || section.key == "users" ||
           section.key.starts_with("rabbit");
  };
  if (!root.is_map() ||
      (!root.children.empty() && std::ranges::none_of(root.children, is_of_export))) {
    throw InputError(root.origin, "this is not a RabbitMQ definitions file",
                     "make one with `rabbitmqctl export_definitions FILE`");
  }
  for (const YamlNode& section : root.children) {
    if (is_kept_section(section.key) && !section.is_list() && !section.is_null())
      throw section.error("expected a list", "write [ ... ], as RabbitMQ's export does");
  }
  exports_.push_back(std::move(root));
}

void SourceBuilder::append(const std::string& section, YamlNode item) {
  YamlNode* list = source_.find(section);
  if (list == nullptr) list = &source_.add(section, YamlNode::list());
  list->children.push_back(std::move(item));
}

void SourceBuilder::add_item(const std::string& section, YamlNode item) {
  sanitise_item(item, section);
  append(section, std::move(item));
  has_items_ = true;
}

void SourceBuilder::count(const std::string& section, std::size_t items) {
  auto known = std::ranges::find(counts_, section, [](const auto& entry) { return entry.first; });
  if (known == counts_.end()) known = counts_.insert(known, {section, 0});
  known->second += items;
}

void SourceBuilder::add_image_tag(const YamlNode& tag) {
  if (image_tag_.is_null() && !version_in(tag.text).empty()) image_tag_ = tag;
}

void SourceBuilder::note(const Origin& origin, std::string text) {
  append("not_imported", string_at(origin, std::move(text)));
}

void SourceBuilder::remark(const Origin& origin, std::string text) {
  append("remarks", string_at(origin, std::move(text)));
}

bool SourceBuilder::has_topology() const {
  return has_items_ || !exports_.empty() || !counts_.empty();
}

void SourceBuilder::take_version(const YamlNode* version) {
  const std::string number = version != nullptr ? version_in(version->text) : "";
  if (number.empty()) return;
  const YamlNode* earlier = source_.find("rabbit_version");
  if (earlier == nullptr) {
    source_.add("rabbit_version", string_at(version->origin, number));
  } else if (earlier->text != number) {
    remark(version->origin,
           fmt::format("this export is from RabbitMQ {}, but the first is from {}, "
                       "which is the one that counts",
                       number, earlier->text));
  }
}

void SourceBuilder::take_export(YamlNode root, bool is_alone) {
  const YamlNode* version = root.find("rabbitmq_version");
  take_version(version != nullptr ? version : root.find("rabbit_version"));
  // An export of one virtual host has that host's name and settings at the top.
  YamlNode vhost{.kind = YamlNode::Kind::map, .origin = root.origin};
  for (const char* key : {"default_queue_type", "metadata"}) {
    if (const YamlNode* setting = root.find(key)) vhost.add(key, *setting);
  }
  const std::string name = field_text(root, "original_vhost_name");
  if (!name.empty()) vhost.add("name", YamlNode::string(name));
  sanitise_item(vhost, "vhosts");

  for (YamlNode& section : root.children) {
    if (!is_kept_section(section.key)) {
      if (section.is_list() && !section.children.empty())
        count(section.key, section.children.size());
      continue;
    }
    for (YamlNode& item : section.children) {
      if (!is_alone && !name.empty() && item.is_map() && item.find("vhost") == nullptr)
        item.add("vhost", YamlNode::string(name));
      add_item(section.key, std::move(item));
    }
  }
  if (!is_alone && !name.empty()) {
    append("vhosts", std::move(vhost));
    return;
  }
  for (const YamlNode& setting : vhost.children)
    source_.set(setting.key == "name" ? "original_vhost_name" : setting.key, setting);
}

void SourceBuilder::note_templates() {
  for (const char* section : {"vhosts", "exchanges", "queues", "bindings", "policies"}) {
    for (const YamlNode& item : items_in(source_, section)) {
      const std::string text = to_yaml_line(item);
      if (text.find("{{") == std::string::npos && text.find("${") == std::string::npos) continue;
      note(Origin(item.origin),
           fmt::format("placeholders such as {{{{ }}}} and ${{ }} among the {} are not filled in; "
                       "render the file first, as with `helm template`",
                       section));
      break;
    }
  }
}

YamlNode SourceBuilder::finish() {
  if (whole_exports != nullptr) *whole_exports = exports_;
  const bool is_alone = exports_.size() == 1 && !has_items_;
  if (exports_.empty() && has_items_) source_.add("has_export", YamlNode::plain("false"));
  for (YamlNode& root : exports_) take_export(std::move(root), is_alone);
  // An export already holds the policies that its broker made from its settings.
  if (source_.find("rabbit_version") == nullptr) {
    for (YamlNode& policy : conf_.default_policies(source_))
      add_item("parameters", std::move(policy));
    take_version(&image_tag_);
  }
  if (YamlNode settings = conf_.settings(*this); !settings.children.empty())
    source_.add("settings", std::move(settings));
  if (clusters_.size() > 1) {
    note({}, fmt::format("the resources are for {} RabbitMQ clusters, which are taken for one",
                         clusters_.size()));
  }
  note_templates();
  for (const auto& [section, items] : counts_) {
    if (source_.find(section) == nullptr)
      source_.add(section, YamlNode::plain(std::to_string(items)));
  }
  return std::move(source_);
}

}  // namespace brokersim
