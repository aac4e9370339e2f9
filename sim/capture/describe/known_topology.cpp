#include "sim/capture/describe/known_topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/input/field_table.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/definitions_file.hpp"
#include "sim/scenario/paths/path.hpp"

namespace brokersim::capture {
namespace {

using DefinitionsJson = nlohmann::ordered_json;

/// Whether the word after this dot is also a key of a client, as in `orders.retry`.
bool has_client_key_after(const std::string& id, std::size_t dot) {
  const std::string word = id.substr(dot + 1, id.find('.', dot + 1) - dot - 1);
  return std::ranges::count(fields_of_section("consumers"), word) > 0 ||
         std::ranges::count(fields_of_section("producers"), word) > 0;
}

ObjectName name_in(const DefinitionsJson& item, const char* key = "name") {
  return {item.value("vhost", "/"), item.value(key, "")};
}

/// Sorts the queues of the definitions into those that stay, those that are left out, and those
/// that belong to one consumer each, of which one stands for all that are alike.
class QueueSorter {
 public:
  explicit QueueSorter(const Observations& observations)
      : json_(DefinitionsJson::parse(observations.definitions.empty() ? "{}"
                                                                      : observations.definitions)) {
    for (const char* section : {"queues", "exchanges", "bindings"}) {
      if (!json_.contains(section)) json_[section] = DefinitionsJson::array();
    }
    for (const DefinitionsJson& binding : json_["bindings"]) {
      if (binding.value("destination_type", "queue") == "queue" &&
          !binding.value("source", "").empty())
        bindings_[name_in(binding, "destination")].push_back(binding);
    }
    for (const ObservedConsumer& consumer : observations.consumers)
      consumers_[consumer.queue].insert(
          fmt::format("{} {} {}", consumer.prefetch, consumer.acks, consumer.priority));

    for (const ObservedConsumer& consumer : observations.consumers) {
      if (consumer.presence.from || consumer.presence.until) left_alone_.insert(consumer.queue);
    }

    std::set<ObjectName> exclusive;
    std::set<ObjectName> unlisted;
    for (const ObservedQueue& queue : observations.queues) {
      unlisted.insert(queue.id);
      if (queue.exclusive) exclusive.insert(queue.id);
    }
    for (const DefinitionsJson& queue : json_["queues"]) {
      unlisted.erase(name_in(queue));
      taken_.insert(name_in(queue));
    }
    for (const ObjectName& name : unlisted)
      json_["queues"].push_back({{"vhost", name.vhost}, {"name", name.name}, {"durable", true}});
    for (DefinitionsJson& queue : json_["queues"]) sort(queue, exclusive.contains(name_in(queue)));

    remove_from("queues", [&](const auto& queue) { return removed_.contains(name_in(queue)); });
    remove_from("exchanges",
                [](const auto& item) { return is_celery_control(name_in(item).name); });
    remove_from("bindings", [&](const DefinitionsJson& binding) {
      const bool is_to_queue = binding.value("destination_type", "queue") == "queue";
      return is_celery_control(binding.value("source", "")) ||
             (is_to_queue && removed_.contains(name_in(binding, "destination")));
    });
  }

  /// What the scenario refers to.
  [[nodiscard]] std::string shared_definitions() const { return json_.dump(1) + "\n"; }

  /// With a queue for each kind of private ones.
  [[nodiscard]] std::string all_definitions() const {
    DefinitionsJson all = json_;
    for (const DefinitionsJson& queue : private_queues_) all["queues"].push_back(queue);
    for (const DefinitionsJson& binding : private_bindings_) all["bindings"].push_back(binding);
    return all.dump();
  }

  /// For each private queue, the one that stands for it.
  [[nodiscard]] const std::map<ObjectName, ObjectName>& stand_ins() const { return stand_ins_; }

  void add_notes(std::vector<std::string>& notes) const {
    if (control_queues_ > 0)
      notes.emplace_back("Celery's queues for remote control and events are left out.");
    if (lone_queues_ > 0) {
      notes.push_back(fmt::format(
          "Exclusive or server-named queues with no binding or no consumer are left out, with what "
          "is sent to them: {}. Such queues mostly take replies.",
          lone_queues_));
    }
  }

 private:
  void sort(DefinitionsJson& queue, bool is_exclusive) {
    const ObjectName name = name_in(queue);
    const bool is_private =
        is_exclusive || queue.value("exclusive", false) || name.name.starts_with("amq.");
    queue.erase("exclusive");
    // Its real consumers declare it again when they come, and the scenario's would find it gone.
    if (left_alone_.contains(name)) {
      queue.erase("auto_delete");
      if (queue.contains("arguments") && queue["arguments"].is_object())
        queue["arguments"].erase("x-expires");
    }
    if (!is_private && !is_celery_control(name.name)) return;
    removed_.insert(name);
    if (is_celery_control(name.name)) {
      ++control_queues_;
    } else if (!bindings_.contains(name) || !consumers_.contains(name)) {
      ++lone_queues_;
    } else {
      add_private(queue, name);
    }
  }

  void add_private(DefinitionsJson queue, const ObjectName& name) {
    std::vector<DefinitionsJson>& bindings = bindings_[name];
    std::set<std::string> likeness = consumers_[name];
    likeness.insert(queue.value("arguments", DefinitionsJson::object()).dump());
    for (DefinitionsJson& binding : bindings) {
      binding.erase("destination");
      binding.erase("properties_key");
      // Some clients bind with the queue's own name, where the key does not matter.
      if (binding.value("routing_key", "") == name.name) binding["routing_key"] = "";
      likeness.insert(binding.dump());
    }
    const auto [kind, is_new] = kinds_.try_emplace(std::move(likeness));
    if (is_new) {
      const std::string stem = "subscriber-of-" + bindings.front().value("source", "");
      kind->second = {name.vhost, stem};
      for (int number = 2; !taken_.insert(kind->second).second; ++number)
        kind->second.name = fmt::format("{}-{}", stem, number);
      queue["name"] = kind->second.name;
      private_queues_.push_back(std::move(queue));
      for (DefinitionsJson& binding : bindings) {
        binding["destination"] = kind->second.name;
        private_bindings_.push_back(binding);
      }
    }
    stand_ins_[name] = kind->second;
  }

  void remove_from(const char* section, const auto& is_removed) {
    std::erase_if(json_[section].get_ref<DefinitionsJson::array_t&>(), is_removed);
  }

  DefinitionsJson json_;
  std::map<ObjectName, std::vector<DefinitionsJson>> bindings_;
  /// The settings of each queue's consumers, as text.
  std::map<ObjectName, std::set<std::string>> consumers_;
  std::set<ObjectName> taken_, removed_;
  /// The queues that may have been without a consumer for a time.
  std::set<ObjectName> left_alone_;
  std::map<std::set<std::string>, ObjectName> kinds_;
  std::map<ObjectName, ObjectName> stand_ins_;
  std::vector<DefinitionsJson> private_queues_, private_bindings_;
  int control_queues_ = 0;
  int lone_queues_ = 0;
};

YamlNode declaration_of(const RoutingProbe::Queue& queue) {
  YamlNode declare;
  YamlNode& own = declare.add("queues", {}).add(queue.spec->id, {});
  own.add("exclusive", YamlNode::plain("true"));
  engine::Table arguments = queue.spec->declaration.arguments;
  std::erase_if(arguments, [](const auto& entry) { return entry.first == "x-queue-type"; });
  if (!arguments.empty()) own.add("arguments", to_node(arguments));
  YamlNode& bindings = declare.add("bindings", YamlNode::list());
  for (const engine::Binding* binding : queue.bindings) {
    YamlNode& item = bindings.children.emplace_back();
    item.add("source", YamlNode::string(binding->source));
    item.add("destination", YamlNode::string(queue.spec->id));
    if (!binding->routing_key.empty())
      item.add("routing_key", YamlNode::string(binding->routing_key));
    if (!binding->arguments.empty()) item.add("arguments", to_node(binding->arguments));
  }
  return declare;
}

/// A key that both topic patterns may match: the first, with its wildcards taken from the second.
std::string common_key(const std::string& first, const std::string& second) {
  std::vector<std::string_view> words = split(first, '.');
  const std::vector<std::string_view> other = split(second, '.');
  for (std::size_t i = 0; i < std::min(words.size(), other.size()); ++i) {
    if (words[i] == "*" || words[i] == "#") words[i] = other[i];
  }
  return example_key(fmt::format("{}", fmt::join(words, ".")));
}

}  // namespace

bool is_celery_control(std::string_view name) {
  return name == "celeryev" || name.starts_with("celeryev.") || name.ends_with(".pidbox");
}

KnownTopology::KnownTopology(const Observations& observations, Description& description)
    : description_(description) {
  std::optional<QueueSorter> sorter;
  try {
    sorter.emplace(observations);
  } catch (const DefinitionsJson::exception& error) {
    throw InputError(origin_named("definitions.json"), printable(error.what()),
                     "undo the edit, or capture again");
  }
  sorter->add_notes(description.notes);
  description.topology = sorter->shared_definitions();
  const DefinitionsFile file =
      DefinitionsFile::from_text(sorter->all_definitions(), "definitions.json");
  description.vhost = file.scenario.topology.default_vhost;
  probe_ = std::make_unique<RoutingProbe>(file.scenario);

  for (const RoutingProbe::Queue& queue : probe_->queues()) {
    const ObjectName name{queue.spec->vhost, queue.spec->declaration.name};
    const engine::QueueSettings& settings = queue.settings;
    queues_[name] = description.queues.size();
    description.queues.push_back(
        {.id = queue.spec->id,
         .name = name,
         .dead_letter_queues = probe_->dead_letter_targets(queue),
         .sheds = settings.message_ttl_ms || settings.max_length || settings.max_length_bytes});
  }
  const auto has_priorities = [](const RoutingProbe::Queue& queue) {
    return queue.settings.max_priority.has_value();
  };
  if (std::ranges::any_of(probe_->queues(), has_priorities))
    description.notes.emplace_back(
        "The priorities of messages cannot be seen, so all have the same here.");
  for (const auto& [name, stand_in] : sorter->stand_ins()) {
    const auto queue = queue_named(stand_in);
    if (!queue) continue;
    queues_[name] = *queue;
    description.queues[*queue].declaration = declaration_of(probe_->queues()[*queue]);
  }
  for (std::size_t i = 0; i < observations.queues.size(); ++i) {
    const auto queue = queue_named(observations.queues[i].id);
    if (!queue) continue;
    description.queues[*queue].observed.push_back(i);
    description.queues[*queue].is_stream = observations.queues[i].type == "stream";
  }
  for (const BindingSpec& spec : probe_->topology().bindings)
    bindings_[{spec.vhost, spec.binding.source}].push_back(&spec.binding);
}

std::optional<std::size_t> KnownTopology::queue_named(const ObjectName& name) const {
  const auto found = queues_.find(name);
  return found != queues_.end() ? std::optional(found->second) : std::nullopt;
}

Route KnownTopology::route_to(std::size_t queue) const {
  const ObjectName& name = description_.queues[queue].name;
  return {.exchange = {name.vhost, ""}, .routing_key = name.name, .queues = {queue}};
}

std::vector<const engine::Binding*> KnownTopology::bindings_behind(const ObjectName& exchange) {
  std::vector<const engine::Binding*> found;
  std::set<std::string> reached{exchange.name};
  std::deque<std::string> pending{exchange.name};
  const auto reach = [&](const std::string& name) {
    if (reached.insert(name).second) pending.push_back(name);
  };
  for (; !pending.empty(); pending.pop_front()) {
    const std::string& name = pending.front();
    for (const engine::Binding* binding : bindings_[{exchange.vhost, name}]) {
      found.push_back(binding);
      if (binding->destination_type == engine::DestinationType::exchange)
        reach(binding->destination);
    }
    if (const auto alternate = probe_->first_hop(exchange.vhost, name).alternate) reach(*alternate);
  }
  return found;
}

std::vector<Route> KnownTopology::routes_from(const ObjectName& exchange) {
  constexpr std::size_t kMostPairedBindings = 30;
  constexpr std::size_t kHashedKeysForBinding = 12;
  const engine::Hop first = probe_->first_hop(exchange.vhost, exchange.name);
  if (first.outcome == engine::Hop::Outcome::missing ||
      first.outcome == engine::Hop::Outcome::internal)
    return {};

  std::vector<Route> routes;
  std::set<std::vector<std::size_t>> reached;
  const auto try_message = [&](const std::string& key, const engine::Table& headers = {}) {
    std::vector<std::size_t> queues =
        probe_->route(exchange.vhost, exchange.name, key, headers).queues;
    std::ranges::sort(queues);
    if (!reached.insert(queues).second) return;
    routes.push_back(
        {exchange, key, headers.empty() ? YamlNode() : to_node(headers), std::move(queues)});
  };
  const std::vector<const engine::Binding*> bindings = bindings_behind(exchange);
  if (first.type == "x-consistent-hash") {
    for (std::size_t i = 1; i <= kHashedKeysForBinding * bindings.size(); ++i)
      try_message(fmt::format("key-{}", i));
  }
  for (const engine::Binding* binding : bindings) {
    const bool ignores_key =
        binding->source == exchange.name && (first.type == "fanout" || first.type == "headers");
    try_message(ignores_key ? "" : example_key(binding->routing_key), example_headers(*binding));
  }
  if (first.type == "topic" && bindings.size() <= kMostPairedBindings) {
    for (const engine::Binding* one : bindings) {
      for (const engine::Binding* other : bindings)
        try_message(common_key(one->routing_key, other->routing_key));
    }
  }
  try_message("unbound-key");
  return routes;
}

std::string IdMaker::make(std::string stem) {
  const auto is_in_the_way = [](char c) {
    return static_cast<unsigned char>(c) <= 0x20 || c == 0x7F ||
           std::string_view("<>=!*,\"'\\[]{}#").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(stem, is_in_the_way, '-');
  // With both `orders` and `orders.retry`, the path `consumers.orders.retry.count` is ambiguous.
  for (std::size_t dot = 0; (dot = stem.find('.', dot)) != std::string::npos; ++dot) {
    if (taken_.contains(stem.substr(0, dot)) && has_client_key_after(stem, dot)) stem[dot] = '-';
  }
  const auto begins_another = [&](const std::string& start) {
    const std::string prefix = start + '.';
    for (auto other = taken_.lower_bound(prefix);
         other != taken_.end() && other->starts_with(prefix); ++other) {
      if (has_client_key_after(*other, start.size())) return true;
    }
    return false;
  };
  std::string id = stem;
  for (int number = 2; begins_another(id) || !taken_.insert(id).second; ++number)
    id = fmt::format("{}-{}", stem, number);
  return id;
}

}  // namespace brokersim::capture
