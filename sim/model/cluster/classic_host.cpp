#include "sim/model/cluster/classic_host.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::cluster {

ClassicHost::ClassicHost(const ClusterContext& context, Placement& placement, NodeId node,
                         DiskRisk risk)
    : QueueHost(context, placement, node),
      risk_(risk),
      idle_timer_(context.fabric.process(node), this),
      writeback_timer_(context.environment, this) {
  replica_ = context.state.attach(placement.queue(), *this);
  is_durable_ = replica_->queue().settings().durable;
  replica_->keep_acked(true);
  reconfigure();
  set_holders({node});
}

ClassicHost::ClassicHost(ClassicHost& master, const Mirror& promoted,
                         const std::vector<Mirror>& followers)
    : QueueHost(master.context_, master.placement_, promoted.node),
      risk_(master.risk_),
      is_durable_(master.is_durable_),
      predecessor_(&master),
      inherited_(promoted.has.until.admitted),
      last_active_(context_.now()),
      is_taking_over_(true),
      idle_timer_(context_.fabric.process(node_), this),
      writeback_timer_(context_.environment, this) {
  engine::RecoveredState state = promoted.has;
  state.flags_all = true;
  replica_ = master.replica_->fork(state, *this);
  replica_->keep_acked(true);
  reconfigure();
  regroup();
  store_.write(replica_->mark());
  store_.sync();
  for (const Mirror& follower : followers) {
    add_mirror(follower.node);
    mirrors_.back().has.missed = follower.has.missed;
  }
  mirrors_changed();
  measure();
}

std::uint64_t ClassicHost::inherited_from(const ClassicHost& ancestor) const {
  std::uint64_t count = inherited_;
  for (const ClassicHost* host = predecessor_; host != nullptr; host = host->predecessor_) {
    if (host == &ancestor) return count;
    count = std::min(count, host->inherited_);
  }
  return 0;
}

void ClassicHost::add(Session& session) {
  QueueHost::add(session);
  Fabric& fabric = context_.fabric;
  if (context_.partitions.uses_mnesia() || !fabric.dials_in_vain(session.node(), node_)) return;
  const Time end = dialling_[session.number()] = fabric.dial_ends_at(session.node(), node_);
  last_dial_end_ = std::max(last_dial_end_, end);
  context_.environment.scheduler().schedule(end, call<&ClassicHost::end_dials>(this));
}

void ClassicHost::remove(Session& session) {
  dialling_.erase(session.number());
  QueueHost::remove(session);
}

void ClassicHost::end_dials() {
  context_.fabric.step([this] {
    for (const auto& [number, end] : std::map(dialling_)) {
      Session& session = context_.state.session(number);
      if (end <= context_.now() && context_.fabric.is_running(session.node())) {
        end_dial(session, false);
      }
    }
  });
}

void ClassicHost::end_dial(Session& session, bool has_connected) {
  dialling_.erase(session.number());
  const bool is_wanted = !session.is_abandoned();
  const bool is_expected = !session.is_dismissed();
  if (has_connected && is_wanted && is_expected) return session.resend();
  if (is_wanted) session.sever(engine::Loss::queue_unreachable);
  if (is_expected) session.dismiss();
}

void ClassicHost::receive(const Arrival& arrival) {
  if (is_held_up()) return held_up_.push_back(arrival);
  Session* session = find_session(arrival.session, arrival.generation);
  if (session == nullptr || awaits_promotion()) return;
  is_applying_ = true;
  session->apply(arrival.count, arrival.is_resent);
  is_applying_ = false;
  measure();
}

void ClassicHost::confirm_when_safe(Session& session, bool needs_disk) {
  needs_disk &= is_durable_;
  pending_confirms_.push_back(
      {&session, replica_->mark().admitted, session.generation(), needs_disk});
  if (needs_disk) request_flush();
  send_confirms();
}

void ClassicHost::send_confirms() {
  if (regroup_timer_.armed()) return;
  for (; !pending_confirms_.empty(); pending_confirms_.pop_front()) {
    const PendingConfirm& pending = pending_confirms_.front();
    const auto lacks_it = [&](const Mirror& mirror) {
      return mirror.is_awaited && mirror.confirmed < pending.admitted;
    };
    if (pending.needs_disk && store_.written().admitted < pending.admitted) return;
    if (std::ranges::any_of(mirrors_, lacks_it)) return;
    Session& session = *pending.session;
    if (session.generation() == pending.generation && !session.is_dismissed()) session.confirm();
  }
}

void ClassicHost::message_added(const engine::Entry& entry) {
  memory_.message_added();
  if (entry.envelope.size_bytes >= ClassicMemory::kLeastStoredBytes) {
    context_.resources.store(holders_, entry.envelope.body, entry.envelope.size_bytes,
                             entry.envelope.persistent);
  }
  contents_changed();
}

void ClassicHost::message_removed(const engine::Entry& /*entry*/) {
  memory_.message_removed(context_.now());
  contents_changed();
}

void ClassicHost::contents_changed() {
  const Time now = context_.now();
  const Duration idle = now - std::exchange(last_active_, now);
  if (!is_applying_) measure();
  for (const Mirror& mirror : mirrors_) {
    if (!mirror.is_awaited) continue;
    context_.fabric.send(
        node_, mirror.node,
        packet<&ClassicHost::mirror_hears>(this, Update{replica_->mark(), mirror.serial}));
  }
  if (is_durable_ && now <= risk_.crash_until && context_.fabric.is_alive(node_)) {
    if (std::exchange(is_hibernating_, false)) store_.woken(idle);
    if (!idle_timer_.armed()) idle_timer_.set_after(store_.writes_when_idle_for());
    const bool has_run_empty = replica_->message_count() == 0 && store_.is_current_when_empty();
    if (has_run_empty || store_.buffer_is_full(replica_->mark())) write();
  }
  forget_acked();
}

void ClassicHost::measure() {
  if (is_in_service()) charge(memory_.measure(*replica_));
}

void ClassicHost::charge(Footprint footprint) {
  const Footprint old = std::exchange(charged_, footprint);
  context_.resources.add(
      holders_, {footprint.memory_bytes - old.memory_bytes, footprint.disk_bytes - old.disk_bytes});
}

void ClassicHost::set_holders(std::vector<NodeId> holders) {
  if (holders == holders_) return;
  const Footprint footprint = charged_;
  charge({});
  holders_ = std::move(holders);
  charge(footprint);
}

// The disk.

void ClassicHost::request_flush() {
  if (std::exchange(is_flushing_, true)) return;
  const Packet done = packet<&ClassicHost::flushed>(this, true);
  store_.syncs_writes() ? context_.fabric.after_fsync(node_, 0, done)
                        : context_.fabric.after_flush(node_, done);
}

void ClassicHost::flushed(bool /*unused*/) {
  is_flushing_ = false;
  if (!is_in_service()) return;
  write();
  send_confirms();
}

void ClassicHost::write() {
  store_.write(replica_->mark());
  if (context_.now() <= risk_.power_off_until && !writeback_timer_.armed()) {
    writeback_timer_.set_after(context_.spec.writeback_time);
  }
  forget_acked();
}

void ClassicHost::write_if_idle() {
  const Time due = last_active_ + store_.writes_when_idle_for();
  if (due > context_.now()) return idle_timer_.set(due);
  is_hibernating_ = true;
  if (is_in_service()) write();
}

void ClassicHost::write_back() {
  store_.sync();
  if (is_in_service()) forget_acked();
}

void ClassicHost::sync_disk() {
  if (!is_in_service() || !context_.fabric.is_running(node_)) return;
  store_.write(replica_->mark());
  write_back();
}

void ClassicHost::forget_acked() {
  if (awaits_promotion()) return;
  const Time now = context_.now();
  std::uint64_t acked = replica_->mark().acked;
  if (is_durable_ && now <= risk_.crash_until) {
    acked = (now <= risk_.power_off_until ? store_.synced() : store_.written()).acked;
  }
  for (const Mirror& mirror : mirrors_) acked = std::min(acked, mirror.has.until.acked);
  replica_->forget_acked_until(acked);
}

void ClassicHost::home_died(NodeFailure failure) {
  on_disk_ = is_durable_ ? store_.survive(failure, replica_->mark()) : engine::RecoveredState{};
  idle_timer_.cancel();
  sync_timer_.cancel();
  regroup_timer_.cancel();
  held_up_.clear();
  is_taking_over_ = is_flushing_ = is_hibernating_ = false;
  pending_confirms_.clear();
}

void ClassicHost::fall_back_on_disk() {
  engine::RecoveredState remains = on_disk_.value_or(engine::RecoveredState{});
  on_disk_.reset();
  if (!is_durable_) remains.until.acked = replica_->mark().acked;
  mirrors_.clear();
  const auto old = std::exchange(replica_, replica_->fork(remains, *this));
  old->retire();
  replica_->keep_acked(true);
  dismiss_sessions();
  mirrors_changed();
  measure();
}

void ClassicHost::retire() {
  is_retired_ = true;
  sync_timer_.cancel();
  regroup_timer_.cancel();
  on_disk_.reset();
  mirrors_.clear();
  replica_->retire();
  dismiss_sessions();
  set_holders({});
}

void ClassicHost::dismiss_sessions() {
  for (Session* session : sessions()) {
    if (!session->is_dismissed()) session->dismiss();
  }
}

// The mirrors.

void ClassicHost::add_mirror(NodeId node) {
  const engine::HistoryMark mark = replica_->mark();
  mirrors_.push_back({.node = node,
                      .serial = ++last_mirror_,
                      .has = {.until = mark, .missed = mark.admitted},
                      .confirmed = mark.admitted});
}

void ClassicHost::synchronise() {
  const auto lacks_backlog = [](const Mirror& mirror) {
    return mirror.is_awaited && mirror.has.missed > 0;
  };
  if (sync_timer_.armed() || std::ranges::none_of(mirrors_, lacks_backlog)) return;
  const auto backlog = static_cast<double>(replica_->message_count());
  sync_timer_.set_after(to_duration(backlog / context_.spec.mirror_sync_rate * kSecond));
}

void ClassicHost::synchronised() {
  for (Mirror& mirror : mirrors_) {
    if (mirror.is_awaited) mirror.has.missed = 0;
  }
  resume();
}

void ClassicHost::regrouped() {
  is_taking_over_ = false;
  if (!is_in_service()) return;
  context_.fabric.step([this] { send_confirms(); });
  resume();
}

void ClassicHost::resume() {
  if (is_held_up()) return;
  context_.fabric.step([this] {
    while (!held_up_.empty()) receive(held_up_.take_front());
  });
  context_.fabric.soon(call<&Placement::membership_changed>(&placement_));
}

void ClassicHost::mirrors_changed() {
  std::vector<NodeId> holders{node_};
  for (const Mirror& mirror : mirrors_) holders.push_back(mirror.node);
  set_holders(std::move(holders));
  forget_acked();
  if (context_.fabric.is_running(node_)) send_confirms();
}

ClassicHost::Mirror* ClassicHost::find_mirror(std::uint32_t serial) {
  const auto found = std::ranges::find(mirrors_, serial, &Mirror::serial);
  return found != mirrors_.end() && is_in_service() ? &*found : nullptr;
}

void ClassicHost::mirror_hears(const Update& update) {
  Mirror* mirror = find_mirror(update.mirror);
  if (mirror == nullptr) return;
  const bool has_new_message =
      std::exchange(mirror->has.until, update.mark).admitted < update.mark.admitted;
  if (has_new_message)
    context_.fabric.send(mirror->node, node_, packet<&ClassicHost::master_hears>(this, update));
  forget_acked();
}

void ClassicHost::master_hears(const Update& update) {
  Mirror* mirror = find_mirror(update.mirror);
  if (mirror == nullptr) return;
  mirror->confirmed = update.mark.admitted;
  send_confirms();
}

}  // namespace brokersim::cluster
