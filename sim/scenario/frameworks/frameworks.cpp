#include "sim/scenario/frameworks/frameworks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "known_frameworks.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/frameworks/framework.hpp"

namespace brokersim::frameworks {
namespace {

std::vector<std::string> consumers_with_framework(const YamlNode& root) {
  const YamlNode* consumers = root.find("consumers");
  if (consumers == nullptr) return {};
  std::vector<std::string> ids = consumers->keys();
  std::erase_if(ids, [&](const std::string& id) {
    return consumers->find(id)->find("framework") == nullptr;
  });
  return ids;
}

/// One consumer's `framework`.
struct Choice {
  Framework framework;
  Origin origin;
  std::vector<Setting> settings;
};

Choice read_choice(const YamlNode& consumer) {
  const YamlNode& node = *consumer.find("framework");
  if (consumer.find("topic") != nullptr) {
    throw node.error("cannot go with topic: these frameworks are modelled on RabbitMQ's queues",
                     "give the consumer its own keys, or use a queue");
  }
  if (!node.is_scalar() && (!node.is_map() || node.children.size() != 1)) {
    throw node.error("expected one framework, with its settings",
                     "write it like {celery: {worker_concurrency: 4}}");
  }
  const std::string& name = node.is_scalar() ? node.text : node.children.front().key;
  const Origin& origin = node.is_scalar() ? node.origin : node.children.front().key_origin;
  std::vector<std::string> names;
  for (const Framework& framework : known_frameworks()) {
    names.emplace_back(framework.name);
    if (framework.name != name) continue;
    Choice choice{framework, origin};
    if (node.is_map())
      choice.settings = settings_in(node.children.front(), framework.has_nested_settings);
    framework.respell(choice.settings, consumer);
    return choice;
  }
  throw InputError(origin, "there is no framework " + in_quotes(name),
                   suggest_or_list(name, names));
}

void warn_of_ignored(const Settings& settings, Translation& plain) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Settings::Ignored& ignored : settings.ignored())
    by_reason[ignored.reason].push_back(ignored.setting->as_written());
  for (const auto& [reason, names] : by_reason) {
    plain.warn("no-effect", fmt::format("{} {} no effect {}", fmt::join(names, ", "),
                                        names.size() == 1 ? "has" : "have", reason));
  }
}

/// Under these the broker's model chooses the prefetch, whatever the framework asks for.
void refuse_other_dispatch(const YamlNode& root, Translation& plain, Mistakes& mistakes) {
  if (plain.find("poll") != nullptr) return;
  for (const std::string& id : plain.queues()) {
    const YamlNode* queue =
        root.find("queues") != nullptr ? root.find("queues")->find(id) : nullptr;
    const YamlNode* dispatch = queue != nullptr ? queue->find("dispatch") : nullptr;
    if (dispatch == nullptr) dispatch = root.find("dispatch");
    if (dispatch == nullptr || !(dispatch->is("fair") || dispatch->is("round-robin"))) continue;
    return mistakes.add(
        dispatch->error(dispatch->text + " contradicts the prefetch of a consumer's framework",
                        "remove it, and change the framework's own prefetch setting"));
  }
}

/// One consumer whose framework is being replaced. It never moves, as `plain` refers to `settings`.
struct Consumer {
  Consumer(YamlNode& root, const std::string& consumer_id, Choice choice,
           const std::shared_ptr<Translation::Agreements>& agreements, Mistakes& mistakes)
      : id(consumer_id),
        framework(std::move(choice.framework)),
        settings(std::move(choice.settings), mistakes),
        plain(root, consumer_id, choice.origin, settings, agreements, mistakes) {}

  std::string id;
  Framework framework;
  Settings settings;
  Translation plain;
};

std::list<Consumer> translate_consumers(YamlNode& root, Mistakes& mistakes) {
  std::list<Consumer> consumers;
  const auto agreements = std::make_shared<Translation::Agreements>();
  for (const std::string& id : consumers_with_framework(root)) {
    mistakes.attempt([&] {
      YamlNode& entry = *root.find("consumers")->find(id);
      Consumer& consumer =
          consumers.emplace_back(root, id, read_choice(entry), agreements, mistakes);
      entry.erase("framework");
      if (consumer.framework.route != nullptr)
        consumer.framework.route(consumer.settings, consumer.plain);
    });
  }
  for (Consumer& consumer : consumers) {
    mistakes.attempt([&] {
      consumer.framework.translate(consumer.settings, consumer.plain);
      consumer.settings.report_unknown(consumer.framework.name);
      refuse_other_dispatch(root, consumer.plain, mistakes);
      warn_of_ignored(consumer.settings, consumer.plain);
    });
  }
  mistakes.throw_if_any();
  return consumers;
}

/// Numbers and flags cannot, and a variant may yet give them an effect.
bool may_hold_secret(const Setting& setting) {
  const std::string text = lower_case(setting.value.text);
  const bool is_plain =
      parse_number(text) || parse_duration(text) || text == "true" || text == "false";
  return !is_plain || relaxed(setting.name).find("password") != std::string::npos;
}

/// The map that holds a setting of a consumer's framework.
YamlNode& holder_of(const Setting& setting, YamlNode& consumer) {
  YamlNode* node = &consumer.find("framework")->children.front();
  for (const std::string& key : std::span(setting.keys).first(setting.keys.size() - 1))
    node = node->find(key);
  return *node;
}

}  // namespace

bool is_used_in(const YamlNode& root) {
  const YamlNode* consumers = root.find("consumers");
  return consumers != nullptr &&
         std::ranges::any_of(consumers->children, [](const YamlNode& entry) {
           return entry.find("framework") != nullptr;
         });
}

std::string translate(YamlNode& root, std::vector<Warning>& warnings) {
  std::string report;
  Mistakes mistakes;
  for (const Consumer& consumer : translate_consumers(root, mistakes)) {
    report +=
        fmt::format("consumers.{}, as {}, becomes:\n", consumer.id, consumer.framework.version);
    for (const std::string& change : consumer.plain.changes()) report += "  " + change + "\n";
    std::ranges::copy(consumer.plain.warnings(), std::back_inserter(warnings));
  }
  return report;
}

void remove_other_spellings(YamlNode& root, const Place& place) {
  constexpr std::size_t kDepth = 4;  // consumers.ID.framework.NAME
  if (place.keys.size() <= kDepth || place.keys[0] != "consumers" || place.keys[2] != "framework")
    return;
  YamlNode* consumer = root.find("consumers")->find(place.keys[1]);
  if (consumer == nullptr || consumer->find("framework") == nullptr) return;
  const auto changed = std::span(place.keys).subspan(kDepth);
  const auto is_changed = [&](const Setting& setting) {
    return setting.keys.size() >= changed.size() &&
           std::ranges::equal(std::span(setting.keys).first(changed.size()), changed);
  };
  // A framework that cannot be read is reported when the scenario is loaded.
  Mistakes().attempt([&] {
    const std::vector<Setting> settings = read_choice(*consumer).settings;
    for (const Setting& old : settings) {
      const auto replaces = [&](const Setting& other) {
        return is_changed(other) && relaxed(other.name) == relaxed(old.name);
      };
      if (!is_changed(old) && std::ranges::any_of(settings, replaces))
        holder_of(old, *consumer).erase(old.keys.back());
    }
  });
}

void blank_ignored_settings(YamlNode& root) {
  if (!is_used_in(root)) return;
  YamlNode scratch = root;
  Mistakes mistakes;
  for (const Consumer& consumer : translate_consumers(scratch, mistakes)) {
    for (const Settings::Ignored& ignored : consumer.settings.ignored()) {
      if (!may_hold_secret(*ignored.setting)) continue;
      holder_of(*ignored.setting, *root.find("consumers")->find(consumer.id))
          .set(ignored.setting->keys.back(), YamlNode::plain("omitted"));
    }
  }
}

std::vector<Variant> usual_alternatives(const YamlNode& root) {
  std::vector<Variant> variants;
  const Origin origin = origin_named("compare");
  for (const std::string& id : consumers_with_framework(root)) {
    const Framework framework = read_choice(*root.find("consumers")->find(id)).framework;
    for (const Alternative& alternative : framework.alternatives) {
      auto variant = std::ranges::find(variants, alternative.name, &Variant::name);
      if (variant == variants.end())
        variant = variants.insert(variant, Variant{std::string(alternative.name)});
      const YamlNode changes = parse_yaml_value(alternative.settings, origin);
      for (const YamlNode& change : changes.children) {
        variant->overrides.push_back(
            {fmt::format("consumers.{}.framework.{}.{}", id, framework.name, change.key),
             to_yaml_line(change), origin});
      }
    }
  }
  return variants;
}

}  // namespace brokersim::frameworks
