#include "sim/capture/describe/sendings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "sim/capture/describe/queue_sorter.hpp"

namespace brokersim::capture {
namespace {

/// A connection's name begins with the client's address and port.
std::string host_of(const std::string& connection) {
  return connection.substr(0, connection.rfind(':', connection.find(" -> ")));
}

class SendingFinder {
 public:
  explicit SendingFinder(const Describing& work) : work_(work) {
    for (const ObservedChannel& channel : work.observations.channels)
      channels_[channel.name] = &channel;
    for (std::size_t group = 0; group < work.seen.size(); ++group) {
      for (const SeenInstance& instance : work.seen[group].instances) {
        for (const std::string& channel : instance.channels) on_channel_[channel].insert(group);
        on_connection_[instance.connection].insert(group);
        on_host_[host_of(instance.connection)].insert(group);
      }
    }
  }

  std::vector<Sending> find() && {
    std::vector<const ObservedChannel*> publishers;
    for (const ObservedChannel& channel : work_.observations.channels) {
      if (channel.published.increase() > 0) publishers.push_back(&channel);
    }
    // Behind a proxy, or on one machine, an address says nothing.
    const bool hosts_tell = std::ranges::any_of(publishers, [&](const ObservedChannel* channel) {
      return !on_host_.contains(host_of(channel->connection));
    });
    for (const ObservedChannel* channel : publishers) {
      if (add(Sending::Sign::own_channel, on_channel_, channel->name, *channel) ||
          add(Sending::Sign::own_connection, on_connection_, channel->connection, *channel) ||
          (hosts_tell &&
           add(Sending::Sign::own_host, on_host_, host_of(channel->connection), *channel))) {
        continue;
      }
      others_[channel->vhost].emplace(channel->published.increase(), channel);
    }
    for (std::size_t group = 0; group < work_.seen.size(); ++group) add_matching_channels(group);

    std::vector<Sending> sendings;
    for (auto& [key, sending] : sent_) {
      if (sending.sign == Sending::Sign::own_host) take_out_events(sending.group, sending.counts);
      const Counts& handled = work_.seen[sending.group].handled;
      if (total_of(handled) <= 0) continue;
      sending.distance = distance_between(sending.counts, handled) / total_of(handled);
      sendings.push_back(std::move(sending));
    }
    std::ranges::stable_sort(
        sendings, {}, [](const Sending& each) { return std::pair(each.sign, each.distance); });
    return sendings;
  }

 private:
  using Owners = std::map<std::string, std::set<std::size_t>>;

  void add(Sending::Sign sign, std::size_t group, const ObservedChannel& channel) {
    const Sending nothing{.sign = sign, .group = group, .counts = work_.intervals.zeros()};
    Sending& sending = sent_.try_emplace({group, sign}, nothing).first->second;
    add_to(sending.counts, work_.intervals.gains(channel.published));
    sending.channels.push_back(&channel);
  }

  bool add(Sending::Sign sign, const Owners& owners, const std::string& name,
           const ObservedChannel& channel) {
    const auto found = owners.find(name);
    if (found == owners.end() || found->second.size() != 1) return false;
    add(sign, *found->second.begin(), channel);
    return true;
  }

  [[nodiscard]] const std::string& vhost_of(std::size_t group) const {
    return work_.description.queues[work_.description.groups[group].queues.front()].name.vhost;
  }

  /// Many workers open a second connection to publish on.
  void add_matching_channels(std::size_t group) {
    constexpr double kLeastAcks = 20;
    const std::vector<SeenInstance>& instances = work_.seen[group].instances;
    if (instances.size() < 2) return;
    const auto& others = others_[vhost_of(group)];
    std::set<const ObservedChannel*> matches;
    for (const SeenInstance& instance : instances) {
      const auto own = channels_.find(instance.channels.front());
      const double acked = own != channels_.end() ? own->second->acked.increase() : 0;
      if (acked < kLeastAcks) return;
      const double blur = 2 + acked / static_cast<double>(work_.intervals.size());
      auto match = others.lower_bound(acked - blur);
      while (match != others.end() && matches.contains(match->second)) ++match;
      if (match == others.end() || match->first > acked + blur) return;
      matches.insert(match->second);
    }
    for (const auto& [published, channel] : others) {
      if (matches.contains(channel)) add(Sending::Sign::matching_channels, group, *channel);
    }
  }

  /// Celery's workers also publish their heartbeats and events.
  void take_out_events(std::size_t group, Counts& counts) const {
    double workers = 0;
    for (std::size_t other = 0; other < work_.seen.size(); ++other) {
      if (work_.description.groups[other].framework.value == "celery" &&
          vhost_of(other) == vhost_of(group))
        workers += work_.seen[other].mean_count;
    }
    if (work_.description.groups[group].framework.value != "celery" || workers <= 0) return;
    Counts events = work_.intervals.zeros();
    for (const ObservedExchange& exchange : work_.observations.exchanges) {
      if (exchange.id.vhost == vhost_of(group) && is_celery_control(exchange.id.name))
        add_to(events, work_.intervals.gains(exchange.published_in),
               work_.seen[group].mean_count / workers);
    }
    const double left = total_of(counts) - total_of(events);
    take_from(counts, events);
    scale_to(counts, left);
  }

  const Describing& work_;
  std::map<std::string, const ObservedChannel*> channels_;
  Owners on_channel_, on_connection_, on_host_;
  /// The channels of each virtual host that publish for no known group, by how much.
  std::map<std::string, std::multimap<double, const ObservedChannel*>> others_;
  std::map<std::pair<std::size_t, Sending::Sign>, Sending> sent_;
};

}  // namespace

std::vector<Sending> find_sendings(const Describing& work) { return SendingFinder(work).find(); }

}  // namespace brokersim::capture
