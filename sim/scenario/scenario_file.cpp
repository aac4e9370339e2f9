#include "sim/scenario/scenario_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/input/map_reader.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/contents.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/scenario/definitions/broker_settings.hpp"
#include "sim/scenario/definitions/forms.hpp"
#include "sim/scenario/frameworks/frameworks.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/paths/ranges.hpp"

namespace brokersim {
namespace {

Override override_of(const std::string& path, const YamlNode& value, const Origin& origin) {
  // `routing_key: #.error` lacks its quotes.
  if (value.is_null() && !value.text.empty() && !value.text.starts_with("# ")) as_text(value);
  return {path, to_yaml_line(value), origin};
}

Axis read_axis(const YamlNode& entry) {
  Axis axis{.path = entry.key};
  for (const YamlNode& item : entry.is_scalar() ? std::vector{entry} : items_of(entry)) {
    const std::vector<std::string> range = item.is_scalar() && !item.quoted
                                               ? expand_range(item.text, item.origin)
                                               : std::vector<std::string>();
    if (range.empty() && entry.is_scalar())
      throw entry.error("expected a list of values", "write [1, 2, 4], or a range like 1..16");
    if (range.empty()) axis.values.push_back(override_of(axis.path, item, item.origin));
    for (const std::string& value : range) axis.values.push_back({axis.path, value, item.origin});
    check_axis_size(axis.values.size(), entry.origin);
  }
  if (axis.values.empty()) throw entry.error("has no values", "write a list like [1, 2, 4]");
  return axis;
}

YamlNode value_of(const Override& change) {
  YamlNode value = parse_yaml_value(change.value, change.origin);
  value.key_origin = change.origin;
  return value;
}

void check_variant_count(std::size_t count, const Origin& origin) {
  if (count <= kMostVariants) return;
  throw InputError(origin,
                   fmt::format("{} variants are over the limit of {}", count, kMostVariants),
                   "`brokersim sweep` runs larger grids");
}

void replace_section(YamlNode& root, const std::string& key, YamlNode section) {
  if (section.children.empty()) {
    root.erase(key);
  } else {
    root.set(key, std::move(section));
  }
}

}  // namespace

ScenarioFile::ScenarioFile(std::shared_ptr<const Contents> contents)
    : contents_(std::move(contents)) {}

ScenarioFile ScenarioFile::read(const std::filesystem::path& file) {
  // Its name has no folder, so the files that it names are found from the working directory.
  if (file == "-") return from_text(read_file("/dev/stdin", kMostYamlBytes), "stdin");
  return from_text(read_file(file, kMostYamlBytes), file);
}

ScenarioFile ScenarioFile::from_text(std::string_view yaml, const std::filesystem::path& file) {
  require_scenario(yaml, file);
  YamlNode root = parse_yaml(yaml, file.string());
  if (!root.is_map()) {
    throw root.error(root.is_null() ? "the scenario is empty" : "a scenario is a map of settings",
                     "begin with a line like `duration: 1min`");
  }
  std::erase_if(root.children, [](const YamlNode& entry) { return entry.key.starts_with("x-"); });
  drop_scenario_credentials(root);
  if (root.find("name") == nullptr) {
    const std::string stem = file.stem().string();
    root.add("name", YamlNode::string(stem.substr(0, find_invalid_utf8(stem))));
    std::ranges::rotate(root.children, root.children.end() - 1);
  }
  return ScenarioFile(std::make_shared<const Contents>(
      Contents{std::move(root), file.parent_path(), std::make_shared<FileCache>()}));
}

ScenarioFile ScenarioFile::with(const std::vector<Override>& overrides) const {
  if (overrides.empty()) return *this;
  auto changed = std::make_shared<Contents>(*contents_);
  Mistakes mistakes;
  for (const Override& change : overrides) mistakes.attempt([&] { changed->apply(change); });
  mistakes.throw_if_any();
  return ScenarioFile(std::move(changed));
}

ScenarioFile ScenarioFile::without_imported_limits() const {
  InputFiles inputs = contents_->files();
  const std::shared_ptr<const Definitions> imported = contents_->definitions(inputs);
  if (!imported) return *this;
  const YamlNode* own = contents_->root.find("broker");
  std::vector<Override> removals;
  for (const std::string& key : imported_settings(imported->source, "broker").keys()) {
    if (key != "version" && (own == nullptr || own->find(key) == nullptr))
      removals.push_back({"broker." + key, "null"});
  }
  return with(removals);
}

ScenarioFile ScenarioFile::with_variants(const std::vector<Variant>& variants) const {
  check_variant_count(variants.size(), origin_named("--vary"));
  YamlNode section = YamlNode::map();
  for (const Variant& variant : variants) {
    if (section.find(variant.name) != nullptr) {
      throw InputError(variant.overrides.empty() ? Origin{} : variant.overrides.front().origin,
                       fmt::format("the variant {} is given twice", in_quotes(variant.name)),
                       "keep one");
    }
    YamlNode& changes = section.add(variant.name, YamlNode::map());
    for (const Override& change : variant.overrides) changes.set(change.path, value_of(change));
  }
  auto changed = std::make_shared<Contents>(*contents_);
  // One that names a variant which never existed is a mistake, and stays to be reported.
  const YamlNode* before = contents_->root.find("variants");
  if (YamlNode* expect = changed->root.find("expect"); expect != nullptr && before != nullptr) {
    std::erase_if(expect->children, [&](const YamlNode& item) {
      const YamlNode* name = item.find("variant");
      return name != nullptr && before->find(name->text) != nullptr &&
             section.find(name->text) == nullptr;
    });
  }
  replace_section(changed->root, "variants", std::move(section));
  return ScenarioFile(std::move(changed));
}

ScenarioFile ScenarioFile::with_timeline(YamlNode entries,
                                         const std::vector<std::string>& further_queues) const {
  auto changed = std::make_shared<Contents>(*contents_);
  YamlNode& root = changed->root;
  root.set("timeline", std::move(entries));
  const YamlNode* written = root.find("queues");
  YamlNode queues = written != nullptr && written->is_map() ? *written : YamlNode::map();
  for (std::size_t i = 0; i < further_queues.size(); ++i) {
    // Its real name may be one that no scenario could declare.
    queues.add(further_queues[i], YamlNode::map())
        .add("name", YamlNode::string(fmt::format("further queue {}", i)));
  }
  replace_section(root, "queues", std::move(queues));
  return ScenarioFile(std::move(changed));
}

ScenarioFile ScenarioFile::with_sweep(const std::vector<Axis>& axes) const {
  YamlNode section = YamlNode::map();
  for (const Axis& axis : axes) {
    YamlNode values = YamlNode::list();
    for (const Override& change : axis.values) values.children.push_back(value_of(change));
    section.set(axis.path, std::move(values));
  }
  auto changed = std::make_shared<Contents>(*contents_);
  replace_section(changed->root, "sweep", std::move(section));
  return ScenarioFile(std::move(changed));
}

std::vector<Variant> ScenarioFile::variants() const {
  std::vector<Variant> result;
  const YamlNode* section = contents_->root.find("variants");
  if (section == nullptr) return result;
  check_variant_count(section->children.size(), section->key_origin);
  for (const YamlNode& entry : entries_of(*section)) {
    Variant& variant = result.emplace_back(Variant{entry.key});
    for (const YamlNode& change : entries_of(entry))
      variant.overrides.push_back(override_of(change.key, change, change.key_origin));
  }
  return result;
}

bool ScenarioFile::states(std::string_view key) const {
  return contents_->root.find(key) != nullptr;
}

std::optional<std::filesystem::path> ScenarioFile::definitions_path() const {
  const YamlNode* name = contents_->root.find("definitions");
  const YamlNode* resolved = contents_->root.find("resolved");
  const YamlNode* files = resolved != nullptr ? resolved->find("files") : nullptr;
  if (name == nullptr || (files != nullptr && files->find(name->text) != nullptr)) return {};
  return contents_->folder / name->text;
}

std::vector<Axis> ScenarioFile::sweep() const {
  std::vector<Axis> axes;
  const YamlNode* section = contents_->root.find("sweep");
  if (section == nullptr) return axes;
  for (const YamlNode& entry : entries_of(*section)) axes.push_back(read_axis(entry));
  return axes;
}

std::string ScenarioFile::translation() const {
  if (!frameworks::is_used_in(contents_->root)) return "";
  InputFiles inputs = contents_->files();
  return contents_->expanded(contents_->definitions(inputs).get()).translation;
}

std::vector<Variant> ScenarioFile::framework_variants() const {
  if (!frameworks::is_used_in(contents_->root)) return {};
  std::vector<Variant> result{{"as-written"}};
  std::set<std::string> seen{translation()};
  for (const Variant& variant : frameworks::usual_alternatives(contents_->root)) {
    Mistakes().attempt([&] {
      if (seen.insert(with(variant.overrides).translation()).second) result.push_back(variant);
    });
  }
  return result;
}

Scenario ScenarioFile::load() const {
  Mistakes mistakes;
  Scenario scenario;
  mistakes.attempt([&] {
    InputFiles inputs = contents_->files();
    scenario = contents_->load(inputs);
  });
  mistakes.attempt([&] { return variants(); });
  mistakes.attempt([&] { return sweep(); });
  mistakes.throw_if_any();
  return scenario;
}

}  // namespace brokersim
