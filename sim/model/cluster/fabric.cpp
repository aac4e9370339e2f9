#include "sim/model/cluster/fabric.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::cluster {
namespace {

/// Erlang's `net_setuptime`. Attempts to reach a silent node follow each other without a pause.
constexpr Duration kDialTimeout = 7 * kSecond;

/// Erlang looks at a connection four times in each net tick time.
Duration tick_interval(const ClusterSpec& spec) {
  return std::max<Duration>(spec.net_tick_time / 4, 1);
}

}  // namespace

Fabric::Fabric(Process& environment, const ClusterSpec& spec, RandomKey key, Action begin_command,
               Action end_command)
    : environment_(environment),
      scheduler_(environment.scheduler()),
      spec_(spec),
      size_(static_cast<NodeId>(spec.nodes.size())),
      key_(key.with("latency")),
      random_(key.with("detection")),
      links_(std::size_t{size_} * size_),
      begin_command_(begin_command),
      end_command_(end_command),
      review_timer_(environment, this) {
  for (NodeId node = 0; node < size_; ++node) {
    nodes_.emplace_back(scheduler_, spec).tick_phase =
        static_cast<Duration>(random_.below(tick_interval(spec)));
  }
  // Nodes of different sites are apart for good, and never hear of each other.
  for (NodeId from = 0; from < size_; ++from) {
    for (NodeId to = 0; to < size_; ++to) {
      if (spec.are_clustered(from, to)) continue;
      link(from, to).view = View::down;
      link(from, to).partitions = 1;
      break_connection(from, to);
    }
  }
  if (spec.latency.is_constant()) constant_latency_ = to_duration(spec.latency.mean());
}

void Fabric::send_slowly(NodeId from, NodeId to, Packet packet) {
  Link& way = link(from, to);
  if (!way.flows) {
    if (sees_down(from, to)) return;
    if (from == to) return hold(way, packet);
  }
  if (from == to) return post(wire_, 0, from, to, packet);
  if (constant_latency_ >= 0) return post(wire_, constant_latency_, from, to, packet);
  const std::uint64_t draw = way.draws++;
  const double latency = spec_.latency.draw(key_.with(from).with(to), draw, draw);
  post(way.lane, to_duration(latency), from, to, packet);
}

void Fabric::await(Lane& lane, Time arrival) {
  lane.last_arrival = arrival;
  scheduler_.schedule(arrival, call<&Fabric::deliver_due>(this, &lane));
}

void Fabric::deliver_due(Lane* lane) {
  const Time now = scheduler_.now();
  // What is posted for this instant from here on needs an event of its own.
  if (lane->last_arrival == now) lane->last_arrival = now - 1;
  step([&] {
    for (std::size_t left = lane->frames.size(); left > 0 && lane->frames.front().arrival <= now;
         --left) {
      arrive(lane->frames.take_front());
    }
  });
}

void Fabric::run_at_once(const Frame& frame) {
  if (is_busy_) return immediate_.push_back(frame);
  together([&] { arrive(frame); });
}

[[gnu::noinline]] void Fabric::run_held_back() {
  while (!immediate_.empty()) {
    const Frame& frame = immediate_.front();
    immediate_.pop_front();
    arrive(frame);
  }
}

[[gnu::noinline]] void Fabric::send_apart(NodeId from, NodeId to, const Packet& packet) {
  send(from, to, packet);
}

void Fabric::arrive(const Frame& frame) {
  Link& way = links_[frame.link];
  if (frame.connection != way.connection) return;
  if (way.flows || delivers_after_crash(frame.link / size_, frame.link % size_)) {
    frame.packet();
  } else {
    hold(way, frame.packet);
  }
}

void Fabric::after_fsync(NodeId node, std::uint64_t bytes, const Packet& packet) {
  Node& owner = nodes_[node];
  if (owner.disk.takes_no_time() || !scheduler_.has_started()) [[unlikely]] {
    return run_at_once(frame_for(node, node, packet));
  }
  prepare_disk(node);
  owner.syncing.extend() = frame_for(node, node, packet);
  owner.disk.sync(bytes, call<&Fabric::synced>(this, node));
}

void Fabric::synced(NodeId node) {
  step([&] { arrive(nodes_[node].syncing.take_front()); });
}

bool Fabric::is_predictable(NodeId node, std::span<const NodeId> others) const {
  return scheduler_.has_started() && nodes_[node].disk.takes_fixed_time() &&
         std::ranges::all_of(others, [&](NodeId other) {
           return flows(node, other) && flows(other, node) &&
                  (other == node || constant_latency_ > 0);
         });
}

void Fabric::prepare_disk(NodeId node) {
  forecasts_.book_writes(scheduler_.now());
  if (!forecasts_.may_have_booked_ahead(node)) return;
  revoke_forecasts();
  forecasts_.stop_booking_ahead();
}

[[gnu::noinline]] void Fabric::revoke_forecasts() {
  if (forecasts_.empty()) return;
  forecasts_.revoke(scheduler_.now());
  for (Node& node : nodes_) node.disk.cancel_unconfirmed_bookings();
}

/// It may be due before frames that are already there, so it has an event of its own.
void Fabric::insert(Lane& lane, Time arrival, Frame frame) {
  frame.arrival = arrival;
  std::size_t hole = lane.frames.size();
  lane.frames.extend();
  for (; hole > 0 && lane.frames[hole - 1].arrival > arrival; --hole) {
    lane.frames[hole] = lane.frames[hole - 1];
  }
  lane.frames[hole] = frame;
  lane.last_arrival = std::max(lane.last_arrival, arrival);
  scheduler_.schedule(arrival, call<&Fabric::deliver_due>(this, &lane));
}

void Fabric::soon(Action action) {
  soon_.push_back(action);
  scheduler_.schedule(scheduler_.now(), call<&Fabric::run_soon>(this));
}

void Fabric::run_soon() { step(soon_.take_front()); }

PacketTargets Fabric::packet_targets() {
  revoke_forecasts();
  std::vector<const void*> targets;
  const auto add = [&](const auto& list) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      if constexpr (requires { list[i].packet; }) {
        targets.push_back(list[i].packet.target);
      } else {
        targets.push_back(list[i].target);
      }
    }
  };
  for (const Lane* lane : {&wire_, &flushes_, &resumed_syncs_}) add(lane->frames);
  add(immediate_);
  add(soon_);
  for (const Node& node : nodes_) add(node.syncing);
  for (const Link& way : links_) {
    add(way.lane.frames);
    add(way.held);
    add(way.leftovers);
  }
  return PacketTargets(std::move(targets));
}

/// What a node sent before it crashed is on the wire, and arrives.
bool Fabric::delivers_after_crash(NodeId from, NodeId to) const {
  return !is_alive(from) && !is_silent(from) && is_running(to) && trusts(to, from) &&
         link(from, to).partitions == 0;
}

void Fabric::hold(Link& link, const Packet& packet) {
  if (!link.is_broken) link.held.push_back(packet);
}

void Fabric::kill(NodeId node, NodeFailure failure) {
  if (failure == NodeFailure::stop && is_running(node)) {
    step([&] {
      for (MembershipListener* listener : listeners_) listener->node_stopping(node);
    });
  }
  step([&] {
    revoke_forecasts();
    Node& state = nodes_[node];
    state.is_powered_off |= failure == NodeFailure::power_off;
    if (is_alive(node) || failure == NodeFailure::power_off) {
      alive_.reset(node);
      drained_.reset(node);
      state.drains = 0;
      state.failure = failure;
      for (NodeId peer = 0; peer < size_; ++peer) {
        break_connection(node, peer);
        link(peer, node).view = View::down;
        link(peer, node).leftovers.clear();
      }
      for (MembershipListener* listener : listeners_) listener->node_died(node, failure);
      // Its timers are cancelled by now.
      while (state.process.paused()) state.process.resume();
    }
    review_links();
  });
}

void Fabric::restore_power(NodeId node) {
  nodes_[node].is_powered_off = false;
  review();
}

void Fabric::start(NodeId node) {
  step([&] {
    alive_.set(node);
    Link& own = link(node, node);
    own = {.connection = own.connection + 1};
    for (MembershipListener* listener : listeners_) listener->node_started(node);
    review_links();
  });
}

void Fabric::freeze(NodeId node) {
  nodes_[node].process.pause();
  review();
}

void Fabric::thaw(NodeId node) {
  step([&] {
    nodes_[node].process.resume();
    for (NodeId peer = 0; peer < size_ && !is_silent(node); ++peer) {
      for (const Packet& packet : std::exchange(link(peer, node).leftovers, {})) packet();
    }
    review_links();
  });
}

void Fabric::drain(NodeId node, int change) {
  nodes_[node].drains += change;
  review();
}

void Fabric::review_drain(NodeId node) {
  if (!is_running(node) || drained_[node] == (nodes_[node].drains > 0)) return;
  drained_.flip(node);
  for (MembershipListener* listener : listeners_) {
    drained_[node] ? listener->node_drained(node) : listener->node_revived(node);
  }
}

NodeSet Fabric::serving_nodes() const {
  NodeSet nodes;
  for (NodeId node = 0; node < size_; ++node) nodes[node] = is_running(node) && !drained_[node];
  return nodes;
}

void Fabric::partition(const Partition& sides, int change) {
  for (const auto& side : sides.sides) {
    for (const NodeId inside : side) {
      for (NodeId other = 0; other < size_; ++other) {
        if (std::ranges::count(side, other) == 0) link(inside, other).partitions += change;
      }
    }
  }
  review();
}

bool Fabric::can_talk(NodeId one, NodeId other) const {
  return is_alive(one) && is_alive(other) && !is_silent(one) && !is_silent(other) &&
         link(one, other).partitions == 0;
}

Time Fabric::dial_ends_at(NodeId node, NodeId peer) const {
  const Time now = scheduler_.now();
  return now + kDialTimeout - ((now - link(peer, node).given_up_at) % kDialTimeout);
}

void Fabric::review_links() {
  revoke_forecasts();
  const auto each_link = [&](const auto& visit) {
    for (NodeId from = 0; from < size_; ++from) {
      for (NodeId to = 0; to < size_; ++to) visit(from, to);
    }
  };
  each_link([&](NodeId from, NodeId to) { link(from, to).flows &= can_talk(from, to); });
  for (NodeId node = 0; node < size_; ++node) update_flow(node, node);
  each_link([&](NodeId from, NodeId to) { watch(to, from); });
  each_link([&](NodeId from, NodeId to) {
    Link& way = link(from, to);
    if (!way.is_broken || !can_talk(from, to)) return;
    way.is_broken = false;
    ++way.connection;
  });
  each_link([&](NodeId from, NodeId to) { update_flow(from, to); });
  Time next = kNever;
  each_link([&](NodeId from, NodeId to) {
    if (flows(from, to)) set_view(to, from, View::up);
    next = std::min({next, link(from, to).suspect_at, link(from, to).give_up_at});
  });
  review_timer_.set(next);
  for (NodeId node = 0; node < size_; ++node) review_drain(node);
  for (MembershipListener* listener : listeners_) listener->membership_changed();
}

void Fabric::update_flow(NodeId from, NodeId to) {
  Link& way = link(from, to);
  if (way.is_broken || !can_talk(from, to)) return;
  // Until it flows, what these packets cause to be sent this way goes behind them.
  while (!way.held.empty()) way.held.take_front()();
  way.flows = true;
}

/// Sets, clears or acts on the deadlines of the node's two failure detectors.
void Fabric::watch(NodeId node, NodeId peer) {
  Link& in = link(peer, node);
  const Time now = scheduler_.now();
  const bool is_watching = is_running(node) && in.view != View::down;
  if (is_watching && (is_silent(peer) || in.partitions > 0)) {
    if (in.give_up_at == kNever) {
      const Duration interval = tick_interval(spec_);
      const Duration to_next_tick = interval - ((now + nodes_[node].tick_phase) % interval);
      in.give_up_at = now + to_next_tick + spec_.net_tick_time;
      in.suspect_at = now + to_duration(spec_.silence_detection.draw(random_, 0));
    }
  } else if (is_watching && in.is_broken) {
    const Duration delay =
        is_alive(peer) ? 0 : spec_.crash_detection + to_duration(spec_.latency.mean());
    in.give_up_at = std::min(in.give_up_at, now + delay);
  } else {
    in.suspect_at = in.give_up_at = kNever;
  }
  if (in.give_up_at <= now) {
    in.suspect_at = in.give_up_at = kNever;
    in.given_up_at = now;
    if (Link& out = link(node, peer); is_alive(peer) && is_silent(peer) && out.partitions == 0) {
      while (!out.held.empty() && out.leftovers.size() < kPacketsReadAfterThaw) {
        out.leftovers.push_back(out.held.take_front());
      }
    }
    break_connection(node, peer);
    set_view(node, peer, View::down);
  } else if (in.suspect_at <= now) {
    in.suspect_at = kNever;
    set_view(node, peer, View::suspected);
  }
}

void Fabric::set_view(NodeId node, NodeId peer, View view) {
  if (std::exchange(link(peer, node).view, view) == view) return;
  for (MembershipListener* listener : listeners_) {
    switch (view) {
      case View::up: listener->peer_up(node, peer); break;
      case View::suspected: listener->peer_suspected(node, peer); break;
      case View::down: listener->peer_down(node, peer); break;
    }
  }
}

void Fabric::break_connection(NodeId one, NodeId other) {
  for (Link* way : {&link(one, other), &link(other, one)}) {
    way->is_broken = true;
    way->flows = false;
    way->held = {};
  }
}

}  // namespace brokersim::cluster
