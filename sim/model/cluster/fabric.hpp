#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "engine/cluster/nodes.hpp"
#include "engine/core/ring.hpp"
#include "sim/kernel/process.hpp"
#include "sim/kernel/random.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/model/cluster/forecasts.hpp"
#include "sim/model/cluster/packet.hpp"
#include "sim/model/cluster/references.hpp"
#include "sim/model/disk.hpp"
#include "sim/scenario/spec/cluster.hpp"

namespace brokersim::cluster {

using engine::kNoNode;
using engine::NodeFailure;
using engine::NodeSet;

/// Hears what happens to nodes, and what their failure detectors report about each other.
class MembershipListener {
 public:
  virtual ~MembershipListener() = default;

  /// A clean stop is about to end it. What it sends now still arrives.
  virtual void node_stopping(NodeId /*node*/) {}
  virtual void node_died(NodeId /*node*/, NodeFailure /*failure*/) {}
  /// It sees every peer as down, until peer_up().
  virtual void node_started(NodeId /*node*/) {}
  /// The peer has been silent for some seconds. Their connection is still there.
  virtual void peer_suspected(NodeId /*node*/, NodeId /*peer*/) {}
  /// Their connection is gone, with what was on it. Both ends learn that before they get a new one.
  virtual void peer_down(NodeId /*node*/, NodeId /*peer*/) {}
  virtual void peer_up(NodeId /*node*/, NodeId /*peer*/) {}
  /// It has entered maintenance mode, or left it without a restart.
  virtual void node_drained(NodeId /*node*/) {}
  virtual void node_revived(NodeId /*node*/) {}
  /// Ends every batch of the calls above, and follows a freeze, a thaw or a partition.
  virtual void membership_changed() {}
};

/// The nodes and the connections between them. A connection to a silent peer keeps what is sent,
/// as TCP does, until the silence ends or one side gives up. No heartbeat is simulated: a silence
/// sets one deadline for each detector.
///
/// A packet that takes no time is run before any other event, but never inside another packet. So
/// a cluster whose times are all zero does what a lone node does, in the same order.
class Fabric {
 public:
  /// The two actions begin and end a command of the engine.
  Fabric(Process& environment, const ClusterSpec& spec, RandomKey key, Action begin_command,
         Action end_command);

  /// Listeners hear of a change in this order.
  void add_listener(MembershipListener& listener) { listeners_.push_back(&listener); }

  [[nodiscard]] NodeId size() const { return size_; }
  /// Running or frozen.
  [[nodiscard]] bool is_alive(NodeId node) const { return alive_[node]; }
  [[nodiscard]] bool is_running(NodeId node) const { return link(node, node).flows; }
  /// It neither answers nor refuses.
  [[nodiscard]] bool is_silent(NodeId node) const {
    return nodes_[node].is_powered_off || nodes_[node].process.paused();
  }
  [[nodiscard]] bool is_drained(NodeId node) const { return drained_[node]; }
  /// Those that are running, and not drained.
  [[nodiscard]] NodeSet serving_nodes() const;
  [[nodiscard]] NodeFailure last_failure(NodeId node) const { return nodes_[node].failure; }
  [[nodiscard]] bool flows(NodeId from, NodeId to) const { return link(from, to).flows; }
  [[nodiscard]] bool is_partitioned(NodeId one, NodeId other) const {
    return link(one, other).partitions > 0;
  }
  [[nodiscard]] bool sees_down(NodeId node, NodeId peer) const {
    return link(peer, node).view == View::down;
  }
  [[nodiscard]] bool trusts(NodeId node, NodeId peer) const {
    return link(peer, node).view == View::up;
  }
  /// The peer is given up, and neither answers nor refuses a new connection.
  [[nodiscard]] bool dials_in_vain(NodeId node, NodeId peer) const {
    return sees_down(node, peer) && (is_silent(peer) || is_partitioned(node, peer));
  }
  /// When the node's present attempt to connect to such a peer fails.
  [[nodiscard]] Time dial_ends_at(NodeId node, NodeId peer) const;
  /// For the node's timers, which a freeze holds up.
  Process& process(NodeId node) { return nodes_[node].process; }
  /// For timers that nothing holds up.
  Process& environment() { return environment_; }

  /// A packet to the sender itself takes no time. Before the clock starts, none does.
  void send(NodeId from, NodeId to, const Packet& packet) {
    if (!flows(from, to) || constant_latency_ < 0) [[unlikely]] {
      return send_slowly(from, to, packet);
    }
    post(wire_, from == to ? 0 : constant_latency_, from, to, packet);
  }
  /// The same, but what a node sends to itself is never copied.
  template <auto Method, typename Target, typename Argument>
  void send(NodeId from, NodeId to, Target* target, const Argument& argument) {
    if (from != to || !is_running(from))
      return send_apart(from, to, packet<Method>(target, argument));
    if (!is_busy_) return together([&] { (target->*Method)(argument); });
    Frame& frame = immediate_.extend();
    frame.link = (from * size_) + to;
    frame.connection = links_[frame.link].connection;
    frame.packet.template fill<Method>(target, argument);
  }
  /// The packet is run once the node's disk has synced, unless the node dies first.
  void after_fsync(NodeId node, std::uint64_t bytes, const Packet& packet);
  void after_flush(NodeId node, const Packet& packet) {
    post(flushes_, spec_.flush_time, node, node, packet);
  }

  // For forecasts. Any change to a node or a link revokes them first.

  /// Whether it is known how long that node's packets to and from the others take, and their syncs.
  [[nodiscard]] bool is_predictable(NodeId node, std::span<const NodeId> others) const;
  [[nodiscard]] Duration constant_latency() const { return constant_latency_; }
  Disk& disk(NodeId node) { return nodes_[node].disk; }
  Forecasts& forecasts() { return forecasts_; }
  /// The node is about to write to its own disk, which must be booked up to now and no further.
  void prepare_disk(NodeId node);
  void revoke_forecasts();
  // These two are for what a forecast that is being revoked has under way.
  void resume(NodeId from, NodeId to, Time arrival, const Packet& packet) {
    insert(wire_, arrival, frame_for(from, to, packet));
  }
  void resume_fsync(NodeId node, Time end, const Packet& packet) {
    disk(node).confirm_booking(end);
    insert(resumed_syncs_, end, frame_for(node, node, packet));
  }

  /// Holds back the packets that take no time until the work is done.
  template <typename Work>
  void together(const Work& work) {
    if (std::exchange(is_busy_, true)) return work();
    work();
    if (!immediate_.empty()) run_held_back();
    is_busy_ = false;
  }
  /// The same as one command of the engine. Every event that touches a queue must be one.
  template <typename Work>
  void step(const Work& work) {
    if (is_busy_) return work();
    begin_command_();
    together(work);
    end_command_();
  }
  /// A step of its own, behind the events that are due now.
  void soon(Action action);

  /// Those of all packets that are under way or held. It revokes the forecasts.
  PacketTargets packet_targets();

  // Faults. A dead node can die again, if its power is cut.
  void kill(NodeId node, NodeFailure failure);
  void restore_power(NodeId node);
  void start(NodeId node);
  /// Freezes nest, and end with the process.
  void freeze(NodeId node);
  void thaw(NodeId node);
  /// Adds 1 to the node's drains, or -1. They too end with the process, and wait for a thaw.
  void drain(NodeId node, int change);
  /// Adds 1 to the partitions between the sides, or -1.
  void partition(const Partition& sides, int change);
  /// Brings every link in line with the nodes, the partitions and the time, and tells the
  /// listeners.
  void review() {
    step([this] { review_links(); });
  }

  /// A frozen node that was given up reads about one TCP segment before it sees the reset.
  static constexpr std::size_t kPacketsReadAfterThaw = 2;

 private:
  enum class View : std::uint8_t { up, suspected, down };

  struct Frame {
    Time arrival = 0;
    std::uint32_t link = 0;
    std::uint32_t connection = 0;
    Packet packet;
  };

  /// Frames in order of arrival. Those that arrive together share one event.
  struct Lane {
    Ring<Frame> frames;
    Time last_arrival = -1;
  };

  struct Node {
    Node(Scheduler& scheduler, const ClusterSpec& spec)
        : process(scheduler), disk(scheduler, spec.fsync_time, spec.fsync_per_mb) {}

    Process process;
    Disk disk;
    /// What waits for the disk.
    Ring<Frame> syncing;
    bool is_powered_off = false;
    int drains = 0;
    NodeFailure failure{};
    /// When, within a quarter of the net tick time, it looks at its connections.
    Duration tick_phase = 0;
  };

  /// One direction between two nodes, or a node's way to itself.
  struct Link {
    bool flows = true;
    /// What the receiver thinks of the sender.
    View view = View::up;
    /// Counts the connections, so that a frame cannot cross into the next.
    std::uint32_t connection = 0;
    int partitions = 0;
    bool is_broken = false;
    Time suspect_at = kNever;
    Time give_up_at = kNever;
    Ring<Packet> held;
    /// What a frozen receiver will still read of a connection that has ended.
    std::vector<Packet> leftovers;
    Time given_up_at = 0;
    Lane lane;
    std::uint64_t draws = 0;
  };

  Link& link(NodeId from, NodeId to) { return links_[(from * size_) + to]; }
  [[nodiscard]] const Link& link(NodeId from, NodeId to) const {
    return links_[(from * size_) + to];
  }

  [[nodiscard]] Frame frame_for(NodeId from, NodeId to, const Packet& packet) const {
    const std::uint32_t way = (from * size_) + to;
    return {0, way, links_[way].connection, packet};
  }
  void post(Lane& lane, Duration delay, NodeId from, NodeId to, const Packet& packet) {
    if ((delay == 0 && (from == to || lane.frames.empty())) || !scheduler_.has_started()) {
      return run_at_once(frame_for(from, to, packet));
    }
    const Time arrival = scheduler_.now() + delay;
    if (arrival > lane.last_arrival) await(lane, arrival);
    Frame& frame = lane.frames.extend() = frame_for(from, to, packet);
    frame.arrival = lane.last_arrival;
  }
  void insert(Lane& lane, Time arrival, Frame frame);
  void run_at_once(const Frame& frame);
  void run_held_back();
  void send_apart(NodeId from, NodeId to, const Packet& packet);
  void arrive(const Frame& frame);
  void synced(NodeId node);
  void run_soon();
  void await(Lane& lane, Time arrival);
  /// Over a link that is silent, or whose latency varies. By value, so that send() need not store
  /// it.
  void send_slowly(NodeId from, NodeId to, Packet packet);
  void deliver_due(Lane* lane);
  [[nodiscard]] bool delivers_after_crash(NodeId from, NodeId to) const;
  static void hold(Link& link, const Packet& packet);

  void review_links();
  void review_drain(NodeId node);
  void watch(NodeId node, NodeId peer);
  void set_view(NodeId node, NodeId peer, View view);
  void break_connection(NodeId one, NodeId other);
  void update_flow(NodeId from, NodeId to);
  [[nodiscard]] bool can_talk(NodeId one, NodeId other) const;

  Process& environment_;
  Scheduler& scheduler_;
  const ClusterSpec& spec_;
  NodeId size_;
  RandomKey key_;
  Random random_;
  std::deque<Node> nodes_;
  NodeSet alive_ = NodeSet().set();
  NodeSet drained_;
  std::vector<Link> links_;
  /// Under a constant latency all links share it.
  Lane wire_;
  Duration constant_latency_ = -1;
  Ring<Frame> immediate_;
  /// A packet or a step is being run.
  bool is_busy_ = false;
  Action begin_command_;
  Action end_command_;
  Ring<Action> soon_;
  Lane flushes_;
  Forecasts forecasts_;
  Lane resumed_syncs_;
  std::vector<MembershipListener*> listeners_;
  Timer<Fabric, &Fabric::review> review_timer_;
};

}  // namespace brokersim::cluster
