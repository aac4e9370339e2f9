#include "sim/model/timeline/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace brokersim {

Duration Timeline::Item::draw_gap() {
  return entry.every ? to_duration(entry.every->draw(random, times_played++)) : kNever;
}

template <typename T>
std::vector<T> Timeline::Item::choose(const std::vector<T>& targets) {
  if (!entry.every || targets.empty()) return targets;
  return {targets[drawn_target.emplace(random.below(targets.size()))]};
}

Timeline::Timeline(const Scenario& scenario, const ClientServices& services,
                   ClockedBroker& simulated, cluster::NodeFaults* nodes, TargetBroker& target,
                   Clients& clients, Relays& relays)
    : scheduler_(services.scheduler),
      queues_(services.queues),
      target_(target),
      nodes_(nodes),
      clients_(clients),
      relays_(relays),
      key_(services.key.with("timeline")),
      settings_(scenario.topology.policies, services.scheduler, simulated, clients) {
  for (const TimelineEntry& entry : scenario.timeline) plan(entry);
}

void Timeline::add(TimelineEntry entry) { plan(added_.emplace_back(std::move(entry))); }

void Timeline::plan(const TimelineEntry& entry) {
  const auto number = static_cast<std::uint32_t>(items_.size());
  const Time now = scheduler_.now();
  items_.push_back({entry, Random(key_.with(number))});
  schedule(number, entry.at ? std::max(*entry.at, now) : now + items_.back().draw_gap());
}

Timeline::Instant& Timeline::instant_at(Time time) {
  const auto [entry, is_new] = instants_.try_emplace(time);
  if (is_new) scheduler_.schedule_first(time, call<&Timeline::play_instant>(this));
  return entry->second;
}

void Timeline::schedule(std::uint32_t item, Time at) {
  if (at < kNever) instant_at(at).beginning.push_back(item);
}

// Entries begin before others end, so that two which touch leave no gap between them.
void Timeline::play_instant() {
  Instant instant = std::move(instants_.extract(instants_.begin()).mapped());
  std::ranges::sort(instant.beginning);
  std::vector<std::uint32_t> freezes;
  for (const std::uint32_t item : instant.beginning) {
    // Only a running client can freeze, so an outage that ends now must end first.
    const auto* fault = std::get_if<ClientFault>(&items_[item].entry.action);
    if (fault != nullptr && fault->kind == ClientFault::Kind::freeze && !instant.ending.empty()) {
      freezes.push_back(item);
    } else {
      play(item);
    }
  }
  for (const Undo& undo : instant.ending) undo();
  settings_.commit();
  for (const std::uint32_t item : freezes) play(item);
}

void Timeline::play(std::uint32_t item) {
  const TimelineEntry& entry = items_[item].entry;
  const Time now = scheduler_.now();
  if (!std::holds_alternative<SettingChange>(entry.action)) settings_.commit();
  std::vector<Undo> undos =
      std::visit([&](const auto& action) { return perform(action, items_[item]); }, entry.action);

  std::optional<Time> until;
  if (entry.length) {
    until = now + *entry.length;
    std::ranges::move(undos, std::back_inserter(instant_at(*until).ending));
  }
  if (marks_.size() < kMostMarks)
    marks_.push_back({now, until, entry.label, item, items_[item].drawn_target});
  schedule(item, now + items_[item].draw_gap());
}

std::vector<Undo> Timeline::perform(const ClientFault& fault, Item& item) {
  std::vector<Undo> undos;
  for (const ClientRef target : item.choose(fault.targets)) {
    for (Client* client : victims(clients_.group(target), fault, item)) {
      switch (fault.kind) {
        case ClientFault::Kind::crash: client->crash(); break;
        case ClientFault::Kind::stop: client->stop(); break;
        case ClientFault::Kind::freeze:
          client->freeze_until(scheduler_.now() + item.entry.length.value_or(kNever));
          continue;
      }
      if (!item.entry.length) client->mark_as_gone();
      undos.emplace_back([client] { client->end_outage(); });
    }
  }
  return undos;
}

std::vector<Client*> Timeline::victims(const ClientGroup& group, const ClientFault& fault,
                                       Item& item) {
  std::vector<Client*> clients = group.enabled();
  if (!fault.count) return clients;
  // If too few are running, the rest of the count keeps others down for this entry's time too.
  const std::size_t running =
      clients.size() - std::ranges::stable_partition(clients, &Client::is_running).size();
  const std::size_t count = std::min<std::size_t>(*fault.count, clients.size());
  for (std::size_t i = 0; item.entry.every && i < std::min(count, running); ++i) {
    std::swap(clients[i], clients[i + item.random.below(running - i)]);
  }
  clients.resize(count);
  return clients;
}

std::vector<Undo> Timeline::perform(const QueueOperation& operation, Item& item) {
  for (const std::string& id : item.choose(operation.queues)) {
    for (const QueueId queue : queues_.called(id)) target_.operate(operation.kind, queue);
  }
  return {};
}

std::vector<Undo> Timeline::perform(const NodeFault& fault, Item& item) {
  std::vector<Undo> undos;
  for (const NodeId node : item.choose(fault.nodes))
    undos.push_back(nodes_->inject(fault.kind, node));
  return undos;
}

std::vector<Undo> Timeline::perform(const Partition& partition, Item& /*item*/) {
  return {nodes_->split(partition)};
}

std::vector<Undo> Timeline::perform(const NodeAlarm& alarm, Item& item) {
  std::vector<Undo> undos;
  for (const NodeId node : item.choose(alarm.nodes))
    undos.push_back(nodes_->raise_alarm(alarm.kind, node));
  return undos;
}

std::vector<Undo> Timeline::perform(const Rebalance& rebalance, Item& /*item*/) {
  std::vector<QueueId> queues;
  for (const std::string& id : rebalance.queues) {
    std::ranges::copy(queues_.called(id), std::back_inserter(queues));
  }
  if (queues.empty() == rebalance.queues.empty()) nodes_->rebalance(queues);
  return {};
}

std::vector<Undo> Timeline::perform(const Cut& cut, Item& /*item*/) { return {relays_.cut(cut)}; }

std::vector<Undo> Timeline::perform(const RelayOperation& operation, Item& item) {
  std::vector<Undo> undos;
  for (const std::uint32_t relay : item.choose(operation.relays)) {
    undos.push_back(relays_.operate(operation.kind, relay));
  }
  return undos;
}

std::vector<Undo> Timeline::perform(const SettingChange& change, Item& /*item*/) {
  return {settings_.begin(change)};
}

}  // namespace brokersim
