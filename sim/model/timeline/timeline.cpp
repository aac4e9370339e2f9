#include "sim/model/timeline/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/model/cluster/cluster.hpp"
#include "sim/model/stand_in.hpp"

namespace brokersim {

Duration Timeline::Cue::draw_gap() {
  return entry.every ? to_duration(entry.every->draw(random, times_played++)) : kNever;
}

template <typename T>
std::vector<T> Timeline::Cue::choose(const std::vector<T>& targets) {
  if (!entry.every || targets.empty()) return targets;
  return {targets[random.below(targets.size())]};
}

Timeline::Timeline(World& world, Cast& cast) : world_(world), cast_(cast), settings_(world, cast) {
  for (const TimelineEntry& entry : world.scenario.timeline) {
    const auto number = static_cast<std::uint32_t>(cues_.size());
    cues_.push_back({entry, Random(world.key.with("timeline").with(number))});
    schedule(number, entry.at ? *entry.at : cues_.back().draw_gap());
  }
}

Timeline::Instant& Timeline::instant_at(Time time) {
  const auto [entry, is_new] = instants_.try_emplace(time);
  if (is_new) world_.scheduler.schedule_first(time, call<&Timeline::play_instant>(this));
  return entry->second;
}

void Timeline::schedule(std::uint32_t cue, Time at) {
  if (at < kNever) instant_at(at).beginning.push_back(cue);
}

// Entries begin before others end, so that two which touch leave no gap between them.
void Timeline::play_instant() {
  Instant instant = std::move(instants_.extract(instants_.begin()).mapped());
  std::ranges::sort(instant.beginning);
  std::vector<std::uint32_t> freezes;
  for (const std::uint32_t cue : instant.beginning) {
    // Only a running client can freeze, so an outage that ends now must end first.
    const auto* fault = std::get_if<ClientFault>(&cues_[cue].entry.action);
    if (fault != nullptr && fault->kind == ClientFault::Kind::freeze && !instant.ending.empty()) {
      freezes.push_back(cue);
    } else {
      play(cue);
    }
  }
  for (const Undo& undo : instant.ending) undo();
  settings_.commit();
  for (const std::uint32_t cue : freezes) play(cue);
}

void Timeline::play(std::uint32_t cue) {
  const TimelineEntry& entry = cues_[cue].entry;
  const Time now = world_.now();
  if (!std::holds_alternative<SettingChange>(entry.action)) settings_.commit();
  std::vector<Undo> undos =
      std::visit([&](const auto& action) { return perform(action, cues_[cue]); }, entry.action);

  std::optional<Time> until;
  if (entry.length) {
    until = now + *entry.length;
    std::ranges::move(undos, std::back_inserter(instant_at(*until).ending));
  }
  if (marks_.size() < kMostMarks) marks_.push_back({now, until, entry.label});
  schedule(cue, now + cues_[cue].draw_gap());
}

std::vector<Undo> Timeline::perform(const ClientFault& fault, Cue& cue) {
  std::vector<Undo> undos;
  for (const ClientRef target : cue.choose(fault.targets)) {
    for (Client* client : victims(cast_.group(target), fault, cue)) {
      switch (fault.kind) {
        case ClientFault::Kind::crash: client->crash(); break;
        case ClientFault::Kind::stop: client->stop(); break;
        case ClientFault::Kind::freeze:
          client->freeze_until(world_.now() + cue.entry.length.value_or(kNever));
          continue;
      }
      undos.emplace_back([client] { client->end_outage(); });
    }
  }
  return undos;
}

std::vector<Client*> Timeline::victims(const ClientGroup& group, const ClientFault& fault,
                                       Cue& cue) {
  std::vector<Client*> clients = group.employed();
  if (!fault.count) return clients;
  // If too few are running, the rest of the count keeps others down for this entry's time too.
  const std::size_t running =
      clients.size() - std::ranges::stable_partition(clients, &Client::is_running).size();
  const std::size_t count = std::min<std::size_t>(*fault.count, clients.size());
  for (std::size_t i = 0; cue.entry.every && i < std::min(count, running); ++i) {
    std::swap(clients[i], clients[i + cue.random.below(running - i)]);
  }
  clients.resize(count);
  return clients;
}

std::vector<Undo> Timeline::perform(const QueueOperation& operation, Cue& cue) {
  for (const std::string& id : cue.choose(operation.queues)) {
    for (const QueueId queue : world_.queues_called(id)) {
      if (world_.stand_in != nullptr) {
        world_.stand_in->operate(operation.kind, queue);
      } else if (operation.kind == QueueOperation::Kind::purge) {
        world_.broker().force_purge(queue);
      } else {
        world_.broker().force_delete(queue);
      }
    }
  }
  return {};
}

std::vector<Undo> Timeline::perform(const NodeFault& fault, Cue& cue) {
  std::vector<Undo> undos;
  for (const NodeId node : cue.choose(fault.nodes))
    undos.push_back(world_.cluster()->strike(fault.kind, node));
  return undos;
}

std::vector<Undo> Timeline::perform(const Partition& partition, Cue& /*cue*/) {
  return {world_.cluster()->split(partition)};
}

std::vector<Undo> Timeline::perform(const NodeAlarm& alarm, Cue& cue) {
  std::vector<Undo> undos;
  for (const NodeId node : cue.choose(alarm.nodes))
    undos.push_back(world_.cluster()->raise_alarm(node));
  return undos;
}

std::vector<Undo> Timeline::perform(const SettingChange& change, Cue& /*cue*/) {
  return {settings_.begin(change)};
}

}  // namespace brokersim
