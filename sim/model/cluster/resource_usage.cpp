#include "sim/model/cluster/resource_usage.hpp"

#include <limits>

namespace brokersim::cluster {
namespace {

constexpr std::int64_t kNoByteLimit = std::numeric_limits<std::int64_t>::max();
/// RabbitMQ's memory monitor looks once a second, so an alarm cannot flicker with each message.
constexpr Duration kAlarmCheckInterval = kSecond;

}  // namespace

ResourceUsage::ResourceUsage(Process& environment, const Fabric& fabric, const BrokerSpec& limits,
                             std::vector<NodeMeters>& meters, Episodes& episodes, Action on_cleared)
    : scheduler_(environment.scheduler()),
      fabric_(fabric),
      limit_{limits.memory_limit.value_or(kNoByteLimit), limits.disk_limit.value_or(kNoByteLimit)},
      meters_(meters),
      episodes_(episodes),
      on_cleared_(on_cleared),
      nodes_(fabric.size()),
      check_timer_(environment, this) {}

void ResourceUsage::add(std::span<const NodeId> nodes, Footprint change) {
  const Time now = scheduler_.now();
  for (const NodeId node : nodes) {
    Node& usage = nodes_[node];
    usage.used.memory_bytes += change.memory_bytes;
    usage.used.disk_bytes += change.disk_bytes;
    NodeMeters& meters = meters_[node];
    meters.disk_bytes.add(change.disk_bytes, now);
    if (fabric_.is_alive(node)) meters.memory_bytes.add(change.memory_bytes, now);
    if (exceeds_limit(usage.used) != usage.is_over_limit) [[unlikely]] {
      crossed_limit(node);
    }
  }
}

[[gnu::noinline]] void ResourceUsage::crossed_limit(NodeId node) {
  Node& usage = nodes_[node];
  if (!usage.is_over_limit) {
    usage.is_over_limit = true;
    const bool is_memory = usage.used.memory_bytes > limit_.memory_bytes;
    usage.episode = episodes_.begin(is_memory ? "memory alarm on" : "disk alarm on", node);
    show(node);
  } else if (!check_timer_.armed()) {
    check_timer_.set_after(kAlarmCheckInterval - (scheduler_.now() % kAlarmCheckInterval));
  }
}

void ResourceUsage::force_alarm(NodeId node, int change) {
  nodes_[node].forced_alarms += change;
  show(node);
  if (change < 0) on_cleared_();
}

bool ResourceUsage::hears_alarm(NodeId node) const {
  for (NodeId peer = 0; peer < fabric_.size(); ++peer) {
    if (alarmed_[peer] && !fabric_.sees_down(node, peer)) return true;
  }
  return false;
}

void ResourceUsage::check() {
  for (Node& usage : nodes_) {
    if (!usage.is_over_limit || exceeds_limit(usage.used)) continue;
    usage.is_over_limit = false;
    episodes_.end(usage.episode);
  }
  membership_changed();
  on_cleared_();
}

void ResourceUsage::membership_changed() {
  for (NodeId node = 0; node < fabric_.size(); ++node) show(node);
}

void ResourceUsage::show(NodeId node) {
  const Node& usage = nodes_[node];
  const bool is_alive = fabric_.is_alive(node);
  alarmed_[node] = is_alive && (usage.is_over_limit || usage.forced_alarms > 0);
  meters_[node].memory_bytes.set(is_alive ? usage.used.memory_bytes : 0, scheduler_.now());
  meters_[node].alarm.set(alarmed_[node] ? 1 : 0, scheduler_.now());
}

}  // namespace brokersim::cluster
