#include "sim/scenario/frameworks/translation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/limits.hpp"

namespace brokersim::frameworks {
namespace {

const YamlNode* node_at(const YamlNode& root, const Translation::Path& path) {
  const YamlNode* node = &root;
  for (const std::string& key : path) node = node != nullptr ? node->find(key) : nullptr;
  return node;
}

std::string text_at(const YamlNode& root, const Translation::Path& path) {
  const YamlNode* node = node_at(root, path);
  return node != nullptr && node->is_scalar() ? node->text : "";
}

void place_at(YamlNode& node, const Origin& origin) {
  node.origin = node.key_origin = origin;
  for (YamlNode& child : node.children) place_at(child, origin);
}

YamlNode node_from(const std::string& yaml, const Origin& origin) {
  YamlNode node = parse_yaml_value(yaml, origin);
  place_at(node, origin);
  return node;
}

bool mean_the_same(const YamlNode& one, const YamlNode& other) {
  if (!one.is_scalar() || !other.is_scalar()) return to_yaml_line(one) == to_yaml_line(other);
  const auto time = parse_duration(one.text);
  return lower_case(one.text) == lower_case(other.text) ||
         (time && time == parse_duration(other.text));
}

/// Whether the word is the value, or is among the choices of a `cycle` or of `weights`.
bool mentions(const YamlNode& node, const std::string& word) {
  return node.is(word) || std::ranges::any_of(node.children, [&](const YamlNode& child) {
           return (node.key == "weights" && child.key == word) || mentions(child, word);
         });
}

}  // namespace

std::string yaml_text(std::string_view name) {
  return to_yaml_line(YamlNode::string(std::string(name)));
}

std::vector<std::string> queues_of(const YamlNode& consumer) {
  std::vector<std::string> ids;
  const YamlNode* queue = consumer.find("queue");
  if (queue == nullptr) return ids;
  for (const YamlNode& item : queue->is_list() ? queue->children : std::vector{*queue}) {
    if (item.is_scalar()) ids.push_back(item.text);
  }
  return ids;
}

Translation::Translation(YamlNode& root, std::string consumer, Origin origin,
                         const Settings& settings, std::shared_ptr<Agreements> agreements,
                         Mistakes& mistakes)
    : root_(root),
      consumer_(std::move(consumer)),
      origin_(std::move(origin)),
      settings_(settings),
      agreements_(std::move(agreements)),
      mistakes_(mistakes) {}

const YamlNode& Translation::consumer() const { return *node_at(root_, {"consumers", consumer_}); }

const YamlNode& Translation::producer(const std::string& id) const {
  return *node_at(root_, {"producers", id});
}

Origin Translation::origin_of(const Sources& from) const {
  for (const std::string_view name : from) {
    if (settings_.has({name})) return settings_.matching({name}).front()->value.key_origin;
  }
  return origin_;
}

void Translation::fail(const Sources& at, std::string cause, std::string remedy) {
  mistakes_.add(origin_of(at), std::move(cause), std::move(remedy));
}

void Translation::warn(std::string code, std::string message) {
  warnings_.push_back(
      {std::move(code), fmt::format("consumers.{}.framework", consumer_), std::move(message)});
}

void Translation::set(const std::string& key, const std::string& value, const Sources& from) {
  set_at({"consumers", consumer_, key}, value, from);
}

void Translation::set_at(const Path& path, const std::string& value, const Sources& from) {
  const Origin origin = origin_of(from);
  YamlNode wanted = node_from(value, origin);
  const std::string text = to_yaml_line(wanted);
  if (const YamlNode* written = node_at(root_, path)) {
    if (mean_the_same(*written, wanted) || !settings_.has(from)) return;
    std::vector<std::string> names;
    for (const Setting* setting : settings_.matching(from)) names.push_back(setting->as_written());
    return mistakes_.add(written->key_origin,
                         fmt::format("{}: {} contradicts {}, by which it is {}", path.back(),
                                     to_yaml_line(*written), fmt::join(names, " and "), text),
                         "remove one of them");
  }
  YamlNode* node = &root_;
  for (const std::string& key : path) {
    // The loader reports what should be a map and is not.
    if (!node->is_map() && !node->is_null()) return;
    YamlNode* inner = node->find(key);
    node = inner != nullptr ? inner : &node->add(key, {.origin = origin, .key_origin = origin});
  }
  wanted.rename(path.back());
  *node = std::move(wanted);
  changes_.push_back(fmt::format("{}: {}", fmt::join(path, "."), text));
}

void Translation::agree_on(const std::string& subject, const std::string& value,
                           const Sources& from) {
  if (agreements_->try_emplace(subject, value).first->second == value) return;
  fail(from, fmt::format("this consumer and an earlier one differ on {}", subject),
       "give both the same setting, or give each its own queue and producer");
}

bool Translation::runs_as_jobs() const {
  const std::string jobs = lower_case(text_at(consumer(), {"autoscale", "jobs"}));
  return !jobs.empty() && jobs != "false";
}

std::string Translation::vhost() const {
  for (const std::string& name : {text_at(consumer(), {"vhost"}), text_at(root_, {"vhost"})}) {
    if (!name.empty()) return name;
  }
  return "/";
}

std::string Translation::site() const {
  const std::string& id = consumer().key;
  const YamlNode* sites = root_.find("sites");
  if (sites == nullptr || find("site") != nullptr) return text_at(consumer(), {"site"});
  for (const YamlNode& entry : sites->children) {
    const std::string& name = sites->is_map() ? entry.key : entry.text;
    if (id.ends_with("@" + name)) return name;
  }
  return "";
}

std::string Translation::in_vhost(const std::string& fields) const {
  YamlNode map = node_from(fields, origin_);
  if (find("vhost") != nullptr) map.add("vhost", YamlNode::string(vhost()));
  if (!site().empty()) map.add("site", YamlNode::string(site()));
  return to_yaml_line(map);
}

const YamlNode* Translation::find_queue(const std::string& id) const {
  if (const YamlNode* queues = root_.find("queues")) {
    if (const YamlNode* queue = queues->find(id + "@" + site())) return queue;
    if (const YamlNode* queue = queues->find(id)) return queue;
    for (const YamlNode& queue : queues->children) {
      if (text_at(queue, {"name"}) == id) return &queue;
    }
  }
  for (const char* section : {"consumers", "producers"}) {
    const YamlNode* clients = root_.find(section);
    if (clients == nullptr) continue;
    for (const YamlNode& client : clients->children) {
      if (const YamlNode* queue = node_at(client, {"declare", "queues", id})) return queue;
    }
  }
  return nullptr;
}

std::string Translation::queue_name(const std::string& id) const {
  const YamlNode* queue = find_queue(id);
  return queue != nullptr && queue->find("name") != nullptr ? text_at(*queue, {"name"}) : id;
}

bool Translation::reads_quorum_queue() const {
  return std::ranges::any_of(queues(), [&](const std::string& id) {
    const YamlNode* queue = find_queue(id);
    std::string type;
    if (queue != nullptr) type = text_at(*queue, {"type"});
    if (queue != nullptr && type.empty()) type = text_at(*queue, {"arguments", "x-queue-type"});
    if (type.empty()) type = text_at(root_, {"vhosts", vhost(), "default_queue_type"});
    return type == "quorum";
  });
}

void Translation::declare_queue(const std::string& id, const std::string& fields) {
  if (find_queue(id) == nullptr) set_at({"queues", id}, in_vhost(fields));
}

void Translation::declare_own_queues() {
  for (const std::string& id : queues()) declare_queue(id);
}

void Translation::set_on_queues(const Path& field, const std::string& value, const Sources& from) {
  for (const std::string& id : queues()) {
    const YamlNode* queue = find_queue(id);
    if (queue == nullptr) continue;
    Path path{"queues", queue->key};
    if (node_at(root_, path) != queue) {
      fail(from, fmt::format("this setting cannot reach {}, which a client declares", id),
           "write it where that queue is declared");
      continue;
    }
    path.insert(path.end(), field.begin(), field.end());
    set_at(path, value, from);
  }
}

void Translation::declare_delayed_exchange(const std::string& id) {
  set_at({"exchanges", id},
         in_vhost("{type: x-delayed-message, arguments: {x-delayed-type: direct}}"));
  if (root_.find("bindings") == nullptr) root_.add("bindings", YamlNode::list());
  for (const std::string& queue : queues()) {
    const std::string text =
        in_vhost(fmt::format("{{source: {}, destination: {}, routing_key: {}}}", yaml_text(id),
                             yaml_text(queue), yaml_text(queue_name(queue))));
    YamlNode& bindings = *root_.find("bindings");
    if (bindings.is_null()) bindings.kind = YamlNode::Kind::list;
    const auto is_same = [&](const YamlNode& item) { return to_yaml_line(item) == text; };
    if (!bindings.is_list() || std::ranges::any_of(bindings.children, is_same)) continue;
    changes_.push_back(fmt::format("bindings.{}: {}", bindings.children.size(), text));
    bindings.children.push_back(node_from(text, origin_));
  }
}

std::vector<std::string> Translation::direct_producers() const {
  std::vector<std::string> ids;
  const YamlNode* producers = root_.find("producers");
  if (producers == nullptr || !producers->is_map()) return ids;
  for (const YamlNode& entry : producers->children) {
    if (entry.is_map() && text_at(entry, {"exchange"}).empty()) ids.push_back(entry.key);
  }
  return ids;
}

/// Only a direct exchange's keys are compared. Any other exchange is taken to match.
bool Translation::is_bound_to(const std::string& exchange, const YamlNode* key) const {
  const YamlNode* bindings = root_.find("bindings");
  std::vector<std::string> reached{exchange};
  for (std::size_t next = 0; bindings != nullptr && next < reached.size(); ++next) {
    const std::string source = reached[next];
    const std::string type = text_at(root_, {"exchanges", source, "type"});
    const bool is_direct = source == "amq.direct" || type == "direct" ||
                           (type.empty() && node_at(root_, {"exchanges", source}) != nullptr);
    for (const YamlNode& binding : bindings->children) {
      if (text_at(binding, {"source"}) != source) continue;
      if (is_direct && key != nullptr && !mentions(*key, text_at(binding, {"routing_key"})))
        continue;
      const std::string destination = text_at(binding, {"destination"});
      if (std::ranges::count(queues(), destination) > 0) return true;
      if (std::ranges::count(reached, destination) == 0) reached.push_back(destination);
    }
  }
  return false;
}

std::vector<std::string> Translation::own_producers() const {
  const YamlNode* producers = root_.find("producers");
  if (producers == nullptr || !producers->is_map()) return {};
  std::vector<std::string> ids = producers->keys();
  std::erase_if(ids, [&](const std::string& id) {
    const YamlNode* key = producer(id).find("routing_key");
    const std::string exchange = text_at(producer(id), {"exchange"});
    if (!exchange.empty()) return !is_bound_to(exchange, key);
    if (key == nullptr) return producer(id).find("trace") == nullptr;
    return std::ranges::none_of(
        queues(), [&](const std::string& queue) { return mentions(*key, queue_name(queue)); });
  });
  return ids;
}

bool Translation::may_have_other_senders() const {
  const YamlNode* producers = root_.find("producers");
  const bool has_imported_bindings = root_.find("definitions") != nullptr && producers != nullptr &&
                                     direct_producers().size() < producers->children.size();
  return has_imported_bindings ||
         std::ranges::any_of(root_.find("consumers")->children, [](const YamlNode& entry) {
           return entry.find("publishes") != nullptr;
         });
}

void Translation::set_producer_default(const std::string& id, const std::string& key,
                                       const std::string& value, const Sources& from) {
  if (producer(id).find(key) == nullptr) set_at({"producers", id, key}, value, from);
}

void Translation::delay_in_exchange(const std::string& producer_id, const std::string& exchange) {
  if (!text_at(producer(producer_id), {"exchange"}).empty()) {
    return mistakes_.add(producer(producer_id)
                             .find("due_in")
                             ->error("this framework schedules in the broker, which cannot be "
                                     "added in front of an exchange",
                                     "publish with `delay` to an x-delayed-message exchange, or "
                                     "send straight to the queue"));
  }
  declare_delayed_exchange(exchange);
  YamlNode& entry = *root_.find("producers")->find(producer_id);
  const YamlNode delay = *entry.find("due_in");
  entry.erase("due_in");
  entry.erase("exchange");
  entry.set("delay", delay);
  changes_.push_back(fmt::format("producers.{}.delay: {}", producer_id, to_yaml_line(delay)));
  set_at({"producers", producer_id, "exchange"}, yaml_text(exchange));
}

void Translation::delay_in_queue(const std::string& producer_id, const std::string& queue) {
  YamlNode& entry = *root_.find("producers")->find(producer_id);
  entry.erase("due_in");
  entry.erase("routing_key");
  set_at({"producers", producer_id, "routing_key"}, yaml_text(queue));
}

void Translation::multiply(YamlNode& count, std::int64_t factor, const std::string& path) {
  mistakes_.attempt([&] {
    count.text = std::to_string(as_integer(count, 0, kMostInstances / factor) * factor);
    changes_.push_back(fmt::format("{}: {}", path, count.text));
  });
}

void Translation::multiply_in_timeline(YamlNode& entry, std::int64_t factor,
                                       const std::string& path) {
  const std::string own = "consumers." + consumer_;
  const bool is_alone = root_.find("consumers")->children.size() == 1;
  // A count that is shared with other clients would need two values.
  const auto multiply_if_own = [&](YamlNode& count, bool is_own, bool is_among_others) {
    if (is_own) return multiply(count, factor, path + "." + count.key);
    if (!is_among_others) return;
    mistakes_.add(
        count.error(fmt::format("is also for {}, where an instance stands for {}", own, factor),
                    "give that consumer a timeline entry of its own"));
  };
  for (YamlNode& action : entry.children) {
    if (action.key == "set") {
      for (YamlNode& change : action.children) {
        const bool is_for_all = change.key == "consumers.*.count";
        multiply_if_own(change, change.key == own + ".count" || (is_for_all && is_alone),
                        is_for_all);
      }
    } else if (YamlNode* count = entry.find("count")) {
      const YamlNode& target =
          action.is_list() && action.children.size() == 1 ? action.children.front() : action;
      multiply_if_own(*count, target.is(own) || (target.is("consumers.*") && is_alone),
                      mentions(target, own) || mentions(target, "consumers.*"));
    }
  }
}

void Translation::multiply_instances(std::int64_t factor, const Sources& from) {
  if (factor == 1) return;
  if (find("autoscale") != nullptr) {
    return fail(from, "autoscale cannot add several consumers as one process",
                "use one consumer for each process, and let autoscale count consumers");
  }
  if (YamlNode* count = root_.find("consumers")->find(consumer_)->find("count")) {
    multiply(*count, factor, fmt::format("consumers.{}.count", consumer_));
  } else {
    set("count", std::to_string(factor), from);
  }
  YamlNode* timeline = root_.find("timeline");
  for (std::size_t i = 0; timeline != nullptr && i < timeline->children.size(); ++i)
    multiply_in_timeline(timeline->children[i], factor, fmt::format("timeline.{}", i));
}

}  // namespace brokersim::frameworks
