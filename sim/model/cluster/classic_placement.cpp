#include "sim/model/cluster/classic_placement.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace brokersim::cluster {

ClassicPlacement::ClassicPlacement(const ClusterContext& context, QueueId queue,
                                   const engine::QueueSettings& settings, NodeId home,
                                   DiskRisk risk)
    : Placement(context, queue, settings.exclusive), is_durable_(settings.durable) {
  hosts_.push_back(std::make_unique<ClassicHost>(context, *this, home, risk));
  chosen_.assign(context.fabric.size(), hosts_.front().get());
  recruit_mirrors(*hosts_.front());
}

std::vector<ClassicHost*> ClassicPlacement::masters() const {
  std::vector<ClassicHost*> masters;
  for (const auto& host : hosts_) {
    if (!host->is_retired()) masters.push_back(host.get());
  }
  return masters;
}

bool ClassicPlacement::is_in_touch(NodeId node, const ClassicHost& host) const {
  return !host.is_retired() && context_.partitions.are_in_touch(node, host.node());
}

/// The node considers the master down, and knows of no mirror that could take over.
bool ClassicPlacement::is_given_up(NodeId node, const ClassicHost& host) const {
  const auto may_take_over = [&](const Mirror& mirror) {
    return mirror.is_alive && !context_.partitions.sees_apart(node, mirror.node);
  };
  return (host.is_retired() || context_.partitions.sees_apart(node, host.node())) &&
         std::ranges::none_of(host.mirrors(), may_take_over);
}

QueueHost* ClassicPlacement::host_for(NodeId node) {
  ClassicHost* host = chosen_[node];
  return is_given_up(node, *host) && !is_dialled(node, *host) ? nullptr : host;
}

/// What is sent to a silent node that was given up waits for each attempt to reach it again.
bool ClassicPlacement::is_dialled(NodeId node, const ClassicHost& host) const {
  return !context_.partitions.uses_mnesia() && context_.fabric.dials_in_vain(node, host.node());
}

Reach ClassicPlacement::reach_from(NodeId node) const {
  const ClassicHost& host = *chosen_[node];
  if (is_in_touch(node, host)) return Reach::answers;
  if (!is_given_up(node, host) || is_dialled(node, host)) return Reach::silent;
  const Fabric& fabric = context_.fabric;
  const bool was_stopped =
      !fabric.is_alive(host.node()) && fabric.last_failure(host.node()) == NodeFailure::stop;
  const bool is_mirrored =
      !host.is_retired() && host.replica().queue().settings().placement.mirroring;
  return was_stopped && !is_mirrored ? Reach::stopped : Reach::awaited;
}

QueueHost& ClassicPlacement::latest_host() {
  ClassicHost* latest = hosts_.front().get();
  for (const auto& host : hosts_) {
    if (host->is_retired()) continue;
    if (latest->is_retired() || host->last_active() >= latest->last_active()) latest = host.get();
  }
  return *latest;
}

void ClassicPlacement::reconfigured() {
  for (ClassicHost* master : masters()) master->reconfigure();
  context_.fabric.soon(call<&ClassicPlacement::membership_changed>(this));
}

std::uint64_t ClassicPlacement::messages_to_scan(NodeId node) const {
  for (const ClassicHost* master : masters()) {
    if (master->node() == node) return master->replica().message_count();
  }
  return 0;
}

void ClassicPlacement::clean_up() {
  for (const auto& host : hosts_) {
    host->end_sessions();
    host->set_holders({});
  }
}

bool ClassicPlacement::is_referred_to(const PacketTargets& packets) const {
  return packets.include(*this) || std::ranges::any_of(hosts_, [&](const auto& host) {
           return packets.include(*host) || host->has_sessions() || host->has_event();
         });
}

void ClassicPlacement::node_stopping(NodeId node) {
  for (const ClassicHost* master : masters()) {
    if (master->node() != node) continue;
    for (Session* session : master->sessions()) session->end_deliveries();
  }
}

void ClassicPlacement::node_died(NodeId node, NodeFailure failure) {
  for (const auto& host : hosts_) host->abandon_sessions_of(node);
  for (ClassicHost* master : masters()) {
    for (Mirror& mirror : master->mirrors()) mirror.is_alive &= mirror.node != node;
    if (master->node() == node) master->home_died(failure);
    resolve_dead_master(*master);
  }
}

void ClassicPlacement::node_started(NodeId node) {
  for (ClassicHost* master : masters()) {
    if (master->node() != node || is_deleted()) continue;
    for (Session* session : master->sessions()) {
      if (master->is_dialling(*session)) master->end_dial(*session, false);
    }
    if (master->awaits_promotion()) {
      // Mirrors in reach learn now that the old process is gone. The others are too late.
      promote_mirrors(*master);
      master->mirrors().clear();
      resolve_dead_master(*master);
    }
    if (master->is_retired()) continue;
    if (masters().size() > 1) {
      master->retire();
    } else if (!is_durable_) {
      context_.state.delete_queue(queue());
    }
  }
}

void ClassicPlacement::membership_changed() {
  for (ClassicHost* master : masters()) {
    if (is_deleted()) return;
    give_up_on_peers(*master);
    if (is_deleted()) return;
    promote_mirrors(*master);
    resolve_dead_master(*master);
  }
  if (is_deleted()) return;
  retire_duplicate_masters();
  redirect_channels();
  if (is_forgotten()) {
    context_.state.delete_queue(queue());
    return;
  }
  bool is_served = false;
  for (ClassicHost* master : masters()) {
    const bool is_running = context_.fabric.is_running(master->node());
    if (is_running) recruit_mirrors(*master);
    master->replica().queue().set_dormant(!is_running);
    is_served |= is_running && !master->is_held_up();
  }
  set_available(is_served);
}

void ClassicPlacement::give_up_on_peers(ClassicHost& master) const {
  if (!context_.fabric.is_running(master.node()) || master.awaits_promotion()) return;
  const auto is_gone = [&](NodeId node) {
    return context_.partitions.sees_apart(master.node(), node);
  };
  for (Mirror& mirror : master.mirrors()) {
    if (is_gone(mirror.node) && std::exchange(mirror.is_awaited, false)) master.regroup();
  }
  std::erase_if(master.mirrors(),
                [](const Mirror& mirror) { return !mirror.is_alive && !mirror.is_awaited; });
  master.mirrors_changed();
  std::vector<Session*> departed = master.sessions();
  std::erase_if(departed, [&](const Session* session) {
    return !is_gone(session->node()) || session->is_dismissed() || master.is_dialling(*session);
  });
  for (Session* session : departed) session->mute();
  for (Session* session : departed) session->dismiss();
  master.measure();
}

/// The oldest mirror that has lost its master takes over, unless it can still reach an older one.
void ClassicPlacement::promote_mirrors(ClassicHost& master) {
  const Partitions& partitions = context_.partitions;
  const bool has_restarted = master.awaits_promotion() && context_.fabric.is_alive(master.node());
  std::vector<Mirror>& mirrors = master.mirrors();
  for (auto mirror = mirrors.begin(); mirror != mirrors.end();) {
    const Mirror promoted = *mirror;
    const auto is_on_its_side = [&](const Mirror& other) {
      return other.is_alive && !partitions.sees_apart(promoted.node, other.node);
    };
    const bool has_lost_master =
        promoted.is_alive && context_.fabric.is_running(promoted.node) &&
        (has_restarted || partitions.sees_apart(promoted.node, master.node()));
    if (!has_lost_master || std::any_of(mirrors.begin(), mirror, is_on_its_side)) {
      ++mirror;
      continue;
    }
    std::vector<Mirror> followers;
    std::copy_if(mirror + 1, mirrors.end(), std::back_inserter(followers), is_on_its_side);
    if (may_promote(master, promoted))
      hosts_.push_back(std::make_unique<ClassicHost>(master, promoted, followers));
    // A master that is cut off goes on waiting for them, until it notices too.
    for (Mirror& other : mirrors) {
      if (other.node == promoted.node ||
          std::ranges::count(followers, other.node, &Mirror::node) > 0)
        other.is_alive = false;
    }
  }
}

bool ClassicPlacement::may_promote(const ClassicHost& master, const Mirror& mirror) const {
  const auto& mirroring = master.replica().queue().settings().placement.mirroring;
  if (!mirroring) return false;
  if (!master.replica().holds_any_of_first(mirror.has.missed)) return true;
  const bool was_stopped =
      master.awaits_promotion() && context_.fabric.last_failure(master.node()) == NodeFailure::stop;
  return mirroring->promotes_unsynced_on_failure &&
         (!was_stopped || mirroring->promotes_unsynced_on_shutdown);
}

/// Once no mirror can take over, a dead master is retired if another runs, and else read from disk.
void ClassicPlacement::resolve_dead_master(ClassicHost& master) {
  if (!master.awaits_promotion() || std::ranges::any_of(master.mirrors(), &Mirror::is_alive))
    return;
  const auto is_alive = [&](const ClassicHost* other) {
    return other != &master && context_.fabric.is_alive(other->node());
  };
  if (std::ranges::any_of(masters(), is_alive)) return master.retire();
  master.fall_back_on_disk();
}

/// On 3.13 the survivors delete a transient queue, once they know that it went down with its node.
bool ClassicPlacement::is_forgotten() const {
  if (is_durable_ || !context_.partitions.uses_mnesia()) return false;
  const Fabric& fabric = context_.fabric;
  const auto may_live = [&](const ClassicHost* master) {
    return fabric.is_alive(master->node()) || master->awaits_promotion();
  };
  if (std::ranges::any_of(masters(), may_live)) return false;
  bool has_survivor = false;
  for (NodeId node = 0; node < fabric.size(); ++node) {
    if (!fabric.is_running(node) || !context_.spec.are_clustered(node, chosen_[node]->node()))
      continue;
    if (!is_given_up(node, *chosen_[node])) return false;
    has_survivor = true;
  }
  return has_survivor;
}

/// Of two masters whose nodes work together, the later one prevails.
void ClassicPlacement::retire_duplicate_masters() {
  const std::vector<ClassicHost*> all = masters();
  for (auto master = all.begin(); master != all.end(); ++master) {
    const auto meets_it = [&](const ClassicHost* later) {
      return is_in_touch((*master)->node(), *later);
    };
    if (std::any_of(master + 1, all.end(), meets_it)) (*master)->retire();
  }
}

void ClassicPlacement::redirect_channels() {
  for (NodeId node = 0; node < chosen_.size(); ++node) {
    if (is_in_touch(node, *chosen_[node])) continue;
    for (ClassicHost* master : masters()) {
      if (is_in_touch(node, *master) || chosen_[node]->is_retired()) chosen_[node] = master;
    }
  }
  for (const auto& host : hosts_) {
    for (Session* session : host->sessions()) redirect(*session, *host);
  }
}

void ClassicPlacement::redirect(Session& session, ClassicHost& host) const {
  const Fabric& fabric = context_.fabric;
  const NodeId node = session.node();
  if (host.is_dialling(session)) {
    const bool has_connected = is_in_touch(node, host);
    const bool is_refused = !fabric.is_alive(host.node()) && !is_dialled(node, host);
    if (has_connected || is_refused) host.end_dial(session, has_connected);
    return;
  }
  if (session.is_abandoned() || !fabric.is_running(node)) return;
  ClassicHost& chosen = *chosen_[node];
  if (&chosen != &host && is_in_touch(node, chosen)) {
    session.fail_over(chosen, chosen.inherited_from(host));
  } else if (is_given_up(node, host) || (session.is_dismissed() && is_in_touch(node, host))) {
    const bool may_thaw = fabric.is_alive(host.node()) && fabric.is_silent(host.node());
    session.sever(engine::Loss::queue_unreachable, may_thaw ? Fabric::kPacketsReadAfterThaw : 0);
  }
}

void ClassicPlacement::recruit_mirrors(ClassicHost& master) const {
  const auto& mirroring = master.replica().queue().settings().placement.mirroring;
  std::vector<Mirror>& mirrors = master.mirrors();
  if (!mirroring && mirrors.empty()) return;
  std::erase_if(mirrors, [&](const Mirror& mirror) {
    return !mirroring || !is_named(mirror.node, *mirroring);
  });
  const NodeId size = context_.fabric.size();
  const std::int64_t wanted = mirroring ? mirroring->copies.value_or(size) - 1 : 0;
  const auto surplus = [&] { return std::ranges::count_if(mirrors, &Mirror::is_awaited) - wanted; };
  while (surplus() > 0) mirrors.pop_back();
  for (NodeId step = 1; mirroring && step < size && surplus() < 0; ++step) {
    const NodeId node = (master.node() + step) % size;
    if (!is_named(node, *mirroring) || !is_in_touch(node, master) || chosen_[node] != &master ||
        std::ranges::count(mirrors, node, &Mirror::node) > 0)
      continue;
    master.add_mirror(node);
  }
  if (mirroring && mirroring->syncs_automatically) master.synchronise();
  master.mirrors_changed();
}

bool ClassicPlacement::is_named(NodeId node, const engine::Mirroring& mirroring) const {
  const auto names_it = [&](std::string_view name) {
    return context_.spec.nodes[node].is_called(name);
  };
  return mirroring.nodes.empty() || std::ranges::any_of(mirroring.nodes, names_it);
}

}  // namespace brokersim::cluster
