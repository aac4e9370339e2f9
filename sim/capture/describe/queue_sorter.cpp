#include "sim/capture/describe/queue_sorter.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "sim/input/text.hpp"

namespace brokersim::capture {
namespace {

using DefinitionsJson = nlohmann::ordered_json;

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

  [[nodiscard]] SortedQueues result() const {
    DefinitionsJson all = json_;
    for (const DefinitionsJson& queue : private_queues_) all["queues"].push_back(queue);
    for (const DefinitionsJson& binding : private_bindings_) all["bindings"].push_back(binding);
    SortedQueues sorted{json_.dump(1) + "\n", all.dump(), stand_ins_};
    add_notes(sorted.notes);
    return sorted;
  }

 private:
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

}  // namespace

bool is_celery_control(std::string_view name) {
  return name == "celeryev" || name.starts_with("celeryev.") || name.ends_with(".pidbox");
}

SortedQueues sort_queues(const Observations& observations) {
  try {
    return QueueSorter(observations).result();
  } catch (const DefinitionsJson::exception& error) {
    throw InputError(origin_named("definitions.json"), printable(error.what()),
                     "undo the edit, or capture again");
  }
}

}  // namespace brokersim::capture
