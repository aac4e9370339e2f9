#include "sim/serve/broker/run_record.hpp"

#include <algorithm>

namespace brokersim::serve {
namespace {

/// Of queues, and of exchanges, that real clients declare. The rest share one set of meters.
constexpr std::size_t kMostMetered = 200;
constexpr std::size_t kMostServedSamples = 1000;

}  // namespace

void RunRecord::make_room(Meters& meters) {
  meters.queues.reserve(meters.queues.size() + kMostMetered + 1);
  meters.exchanges.reserve(meters.exchanges.size() + kMostMetered + 1);
}

RunRecord::RunRecord(Scenario scenario, Simulation& simulation)
    : scenario_(std::move(scenario)),
      simulation_(simulation),
      recorder_(simulation.services().recorder),
      engine_(simulation.services().names),
      interval_(scenario_.sample_interval) {}

template <typename Group>
Group& RunRecord::meters_of(const Name& name, Places& places, std::vector<Group>& all) {
  const bool has_own = places.size() < kMostMetered || places.contains(name);
  const auto [entry, is_new] =
      places.try_emplace(has_own ? name : Name{"/", "(others)"}, all.size());
  if (is_new) {
    std::string id = implied_id(entry->first.second, entry->first.first);
    while (std::ranges::count(all, id, &Group::id) > 0) id += "'";
    all.push_back({std::move(id)});
  }
  return all[entry->second];
}

QueueMeters& RunRecord::meters_of_queue(const std::string& vhost,
                                        const engine::QueueDeclaration& queue) {
  const std::size_t known = queues_.size();
  // Names that the broker makes up say nothing, and never come again.
  const Name name{vhost, queue.name.starts_with("amq.gen-") ? "amq.gen" : queue.name};
  QueueMeters& meters = meters_of(name, queues_, recorder_.meters().queues);
  if (queues_.size() == known) return meters;
  const auto* type = engine::find_as<std::string>(queue.arguments, "x-queue-type");
  meters.is_stream = type != nullptr && *type == "stream";
  recorder_.sampler().follow(meters);
  return meters;
}

ExchangeMeters& RunRecord::meters_of_exchange(const std::string& vhost, const std::string& name) {
  return meters_of({vhost, name}, exchanges_, recorder_.meters().exchanges);
}

void RunRecord::note_publish(engine::VhostId vhost, const engine::Message& message) {
  if (published_.size() >= 2 * kMostMetered) return;
  const std::string_view exchange = engine_.name_of(message.exchange);
  const std::string_view queue = exchange.empty() ? engine_.name_of(message.routing_key) : "";
  if (!queue.starts_with("amq.")) published_.emplace(vhost, exchange, queue);
}

void RunRecord::run_until(Time end) {
  SeriesSampler& sampler = recorder_.sampler();
  while (sampled_until_ + interval_ <= end) {
    simulation_.run_until(sampled_until_ += interval_);
    sampler.sample(sampled_until_);
    if (sampler.samples() < kMostServedSamples) continue;
    sampler.halve();
    interval_ *= 2;
  }
  simulation_.run_until(end);
}

ServedResults RunRecord::finish() {
  const Time end = recorder_.now() + 1;
  run_until(end);
  if (end > sampled_until_) recorder_.sampler().sample(end);
  recorder_.meters().bring_up_to(end);

  ServedResults results{scenario_, {}, find_links()};
  results.scenario.duration = end;
  results.scenario.warmup = 0;
  results.scenario.replications = 1;
  results.scenario.sample_interval = interval_;
  Replication& replication = results.replication;
  replication.windows.push_back({{0, end},
                                 recorder_.meters(),
                                 recorder_.ledger().unfinished(end),
                                 recorder_.take_last_completion()});
  replication.series = recorder_.sampler().take_series();
  replication.marks = simulation_.take_marks();
  replication.warnings = simulation_.take_warnings();
  return results;
}

std::vector<TopologyRow> RunRecord::find_links() const {
  const Meters& meters = recorder_.meters();
  std::map<Name, std::string> queues;
  std::map<Name, std::string> exchanges;
  for (const QueueSpec& queue : simulation_.inventory().queues())
    queues[{queue.vhost, queue.declaration.name}] = "queues." + queue.id;
  for (const ExchangeSpec& exchange : simulation_.inventory().exchanges())
    exchanges[{exchange.vhost, exchange.declaration.name}] = "exchanges." + exchange.id;
  for (const auto& [name, place] : queues_) queues[name] = "queues." + meters.queues[place].id;
  for (const auto& [name, place] : exchanges_)
    exchanges[name] = "exchanges." + meters.exchanges[place].id;
  const auto path_in = [](const std::map<Name, std::string>& paths, const Name& name) {
    const auto found = paths.find(name);
    return found != paths.end() ? found->second : "";
  };

  std::vector<TopologyRow> links;
  const std::string producer = "producers." + meters.producers.back().id;
  for (const auto& [name, path] : exchanges) {
    const engine::VhostId vhost = engine_.vhost(name.first);
    if (published_.contains({vhost, name.second, ""})) links.push_back({producer, path, "publish"});
    for (const engine::Binding& binding :
         engine_.bindings_of(engine_.exchange_id(vhost, name.second))) {
      const bool to_queue = binding.destination_type == engine::DestinationType::queue;
      links.push_back({path,
                       path_in(to_queue ? queues : exchanges, {name.first, binding.destination}),
                       "binding", binding.routing_key});
    }
  }
  for (const auto& [name, path] : queues) {
    const engine::VhostId vhost = engine_.vhost(name.first);
    if (published_.contains({vhost, "", name.second})) links.push_back({producer, path, "publish"});
    const auto settings = engine_.settings_of(engine_.queue_id(vhost, name.second));
    if (!settings || !settings->dead_letter_exchange || !queues_.contains(name)) continue;
    const std::string key = settings->dead_letter_routing_key.value_or("");
    const std::string& exchange = *settings->dead_letter_exchange;
    links.push_back(
        exchange.empty()
            ? TopologyRow{path, path_in(queues, {name.first, key}), "dead-letter"}
            : TopologyRow{path, path_in(exchanges, {name.first, exchange}), "dead-letter", key});
  }
  for (const QueueMeters* queue : consumed_) {
    links.push_back({"queues." + queue->id, "consumers." + meters.consumers.back().id, "consume"});
  }
  std::erase_if(links, [](const TopologyRow& link) { return link.target.empty(); });
  return links;
}

}  // namespace brokersim::serve
