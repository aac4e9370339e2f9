#include "engine/statistics.hpp"

#include <algorithm>
#include <iterator>

#include "engine/topology/catalog.hpp"

namespace brokersim::engine {

std::uint64_t History::at(Time time, Figure figure) const {
  const auto later = std::ranges::upper_bound(samples_, time, {}, &std::pair<Time, Figures>::first);
  return later == samples_.begin() ? 0 : std::prev(later)->second[static_cast<std::size_t>(figure)];
}

void History::take_sample(Time now) {
  if (present_ == (samples_.empty() ? Figures{} : samples_.back().second)) return;
  samples_.emplace_back(now, present_);
  while (samples_.size() > 1 && samples_[1].first < now - kLength) samples_.erase(samples_.begin());
}

void Statistics::advance(Time now) {
  if (now < next_sample_) return;
  read_levels();
  for (auto* table : {&vhosts_, &exchanges_, &queues_, &channels_}) {
    for (History& history : *table) history.take_sample(next_sample_);
  }
  next_sample_ = now + History::kStep - (epoch_ % History::kStep + now) % History::kStep;
}

void Statistics::open(ChannelId channel, VhostId vhost) {
  ++churn.channels;
  of(channel) = {};
  homes_.resize(channels_.size());
  homes_[index_of(channel)] = vhost;
}

void Statistics::read_levels() {
  for (History& vhost : vhosts_) vhost[Figure::ready] = vhost[Figure::unacked] = 0;
  for (const QueueId id : catalog_.existing_queues()) {
    const QueueSlot& slot = catalog_[id];
    of(slot.vhost)[Figure::ready] += of(id)[Figure::ready] = slot.queue->ready_count();
    of(slot.vhost)[Figure::unacked] += of(id)[Figure::unacked] = slot.queue->unacked_count();
  }
}

}  // namespace brokersim::engine
