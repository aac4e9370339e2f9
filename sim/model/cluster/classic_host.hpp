#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/cluster/classic_store.hpp"
#include "sim/model/cluster/classic_memory.hpp"
#include "sim/model/cluster/placement.hpp"

namespace brokersim::cluster {

/// When the timeline can last make a disk fall behind its queue. After that nothing is recorded.
struct DiskRisk {
  Time crash_until = -1;
  Time power_off_until = -1;
};

/// A classic queue on its home: commands run as they arrive, and the disk and any mirrors follow.
/// A confirm waits until they have the message.
class ClassicHost final : public QueueHost {
 public:
  struct Mirror {
    NodeId node = 0;
    /// Tells it from earlier mirrors on the same node.
    std::uint32_t serial = 0;
    engine::RecoveredState has;
    /// How many of the messages the master knows it to have.
    std::uint64_t confirmed = 0;
    bool is_alive = true;
    /// The master has not yet given up on it.
    bool is_awaited = true;
  };

  /// A new queue.
  ClassicHost(const ClusterContext& context, Placement& placement, NodeId node, DiskRisk risk);
  /// A mirror that takes over, with the others that it can reach as its own.
  ClassicHost(ClassicHost& master, const Mirror& promoted, const std::vector<Mirror>& followers);

  [[nodiscard]] bool is_retired() const { return is_retired_; }
  /// Its node has died, and a mirror may yet take over.
  [[nodiscard]] bool awaits_promotion() const { return on_disk_.has_value(); }
  [[nodiscard]] Time last_active() const { return last_active_; }
  /// How many of the messages that an earlier master enqueued have reached this one.
  [[nodiscard]] std::uint64_t inherited_from(const ClassicHost& ancestor) const;

  /// The oldest mirror comes first.
  std::vector<Mirror>& mirrors() { return mirrors_; }
  [[nodiscard]] const std::vector<Mirror>& mirrors() const { return mirrors_; }
  /// It has only what comes from now on.
  void add_mirror(NodeId node);
  /// Copies the backlog to the mirrors that lack it. The queue does nothing else meanwhile.
  void synchronise();
  /// The group has lost a member, and confirms nothing until it has formed again.
  void regroup() { regroup_timer_.set_after(context_.spec.mirror_regroup_time); }
  [[nodiscard]] bool has_event() const {
    return idle_timer_.has_event() || writeback_timer_.has_event() || sync_timer_.has_event() ||
           regroup_timer_.has_event() || last_dial_end_ >= context_.now();
  }
  /// It is being promoted, or synchronising.
  [[nodiscard]] bool is_held_up() const { return is_taking_over_ || sync_timer_.armed(); }
  /// Must follow every change to mirrors().
  void mirrors_changed();
  void reconfigure() { store_.set_version(replica_->queue().settings().placement.index); }

  /// Brings what the holders are charged up to date.
  void measure();
  void set_holders(std::vector<NodeId> holders);

  /// Brings its disk up to date at once.
  void sync_disk();
  void home_died(NodeFailure failure);
  /// No mirror takes over, so the queue becomes what its disk has.
  void fall_back_on_disk();
  /// Another master has the name. What only this one had is lost.
  void retire();

  /// Whether the session began while its node was failing to connect to this one. It has then sent
  /// nothing yet.
  [[nodiscard]] bool is_dialling(const Session& session) const {
    return dialling_.contains(session.number());
  }
  /// If the node has connected, the queue gets the session's waiting commands. Otherwise it never
  /// does.
  void end_dial(Session& session, bool has_connected);

  void add(Session& session) override;
  void remove(Session& session) override;
  [[nodiscard]] bool may_lose_tail() const override { return !mirrors_.empty(); }
  void confirm_when_safe(Session& session, bool needs_disk) override;
  void message_added(const engine::Entry& entry) override;
  void message_removed(const engine::Entry& entry) override;

 private:
  struct PendingConfirm {
    Session* session = nullptr;
    std::uint64_t admitted = 0;
    std::uint32_t generation = 0;
    bool needs_disk = false;
  };

  struct Update {
    engine::HistoryMark mark;
    std::uint32_t mirror = 0;
  };

  [[nodiscard]] bool is_in_service() const { return !is_retired_ && !placement_.is_deleted(); }
  void receive(const Arrival& arrival) override;
  void end_dials();
  void dismiss_sessions();
  void contents_changed();
  void charge(Footprint footprint);
  void send_confirms();

  void request_flush();
  void flushed(bool /*unused*/);
  void write();
  void write_if_idle();
  void write_back();
  void forget_acked();

  void synchronised();
  void regrouped();
  void resume();
  Mirror* find_mirror(std::uint32_t serial);
  void mirror_hears(const Update& update);
  void master_hears(const Update& update);

  DiskRisk risk_;
  bool is_durable_ = false;
  bool is_retired_ = false;
  const ClassicHost* predecessor_ = nullptr;
  std::uint64_t inherited_ = 0;

  ClassicMemory memory_;
  Footprint charged_;

  engine::ClassicStore store_;
  std::optional<engine::RecoveredState> on_disk_;
  bool is_flushing_ = false;
  bool is_hibernating_ = false;
  Time last_active_ = 0;
  Ring<PendingConfirm> pending_confirms_;

  std::vector<Mirror> mirrors_;
  std::uint32_t last_mirror_ = 0;
  bool is_taking_over_ = false;
  /// What has come while it was held up.
  Ring<Arrival> held_up_;
  /// By session: when its dial fails.
  std::map<std::uint32_t, Time> dialling_;

  Time last_dial_end_ = -1;
  QueueTimer<ClassicHost, &ClassicHost::write_if_idle> idle_timer_;
  QueueTimer<ClassicHost, &ClassicHost::write_back> writeback_timer_;
  QueueTimer<ClassicHost, &ClassicHost::synchronised> sync_timer_{context_.fabric.process(node_),
                                                                  this};
  QueueTimer<ClassicHost, &ClassicHost::regrouped> regroup_timer_{context_.fabric.process(node_),
                                                                  this};
};

}  // namespace brokersim::cluster
