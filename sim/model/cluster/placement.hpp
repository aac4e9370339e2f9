#pragma once

#include <cstdint>
#include <vector>

#include "sim/model/cluster/context.hpp"

namespace brokersim::cluster {

using engine::Reach;

class QueueHost;

/// Where one queue lives, from its declaration to its deletion.
class Placement : public MembershipListener {
 public:
  Placement(const ClusterContext& context, QueueId queue, bool is_exclusive)
      : context_(context), queue_(queue), is_exclusive_(is_exclusive) {}

  [[nodiscard]] QueueId queue() const { return queue_; }
  [[nodiscard]] const bool& is_deleted() const { return is_deleted_; }

  /// Null if that node knows the queue to be down.
  virtual QueueHost* host_for(NodeId node) = 0;
  [[nodiscard]] virtual Reach reach_from(NodeId node) const = 0;
  /// The host that last ran a command, from whose node dead letters start.
  virtual QueueHost& latest_host() = 0;
  [[nodiscard]] bool is_available() const { return is_available_; }
  /// How many messages that node must read to boot after a crash.
  [[nodiscard]] virtual std::uint64_t messages_to_scan(NodeId /*node*/) const { return 0; }
  /// The queue's policy has changed.
  virtual void reconfigured() {}

  /// The engine is deleting the queue. clean_up() follows when it has finished.
  void deleted();
  virtual void clean_up() = 0;
  /// Whether a session, a timer or one of these packets may still call it.
  [[nodiscard]] virtual bool is_referred_to(const PacketTargets& packets) const = 0;

 protected:
  void set_available(bool is_available);

  const ClusterContext& context_;

 private:
  QueueId queue_;
  bool is_deleted_ = false;
  bool is_available_ = true;
  /// An exclusive queue is never waited for: its owner goes down with it.
  bool is_exclusive_;
};

/// A queue in service. It carries the commands and notices of its sessions over the fabric.
class QueueHost : public engine::SessionHost, public engine::Replica::Listener {
 public:
  QueueHost(const ClusterContext& context, Placement& placement, NodeId node)
      : SessionHost(placement.is_deleted()),
        context_(context),
        placement_(placement),
        node_(node) {}

  [[nodiscard]] Placement& placement() const { return placement_; }
  /// The home, the master, or the leader that last applied a command.
  [[nodiscard]] NodeId node() const { return node_; }
  /// Whether node() still is that.
  [[nodiscard]] virtual bool is_in_charge() const { return true; }

  /// The nodes that keep a copy of it.
  [[nodiscard]] const std::vector<NodeId>& holders() const { return holders_; }

  void add(Session& session) override { sessions_.push_back(session); }
  void remove(Session& session) override { sessions_.erase(session); }
  [[nodiscard]] bool has_sessions() const { return !sessions_.empty(); }
  /// A snapshot, since sessions may end while it is walked.
  [[nodiscard]] std::vector<Session*> sessions() const { return sessions_.items(); }

  /// The channels on that node are gone.
  void abandon_sessions_of(NodeId node) const;
  /// The queue has been deleted.
  void end_sessions() const;

 protected:
  /// Says that a session's commands up to `count` have reached the node `to`.
  struct Arrival {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    std::uint32_t session = 0;
    std::uint32_t generation = 0;
    NodeId to = 0;
    bool is_resent = false;
    bool is_stateless = false;
  };

  /// The node to which the session sends its commands.
  [[nodiscard]] virtual NodeId address_for(const Session& /*session*/) const { return node_; }
  void commands_arrived(const Arrival& arrival);
  virtual void receive(const Arrival& arrival) = 0;
  /// Null if that use of the session has ended.
  [[nodiscard]] Session* find_session(std::uint32_t number, std::uint32_t generation) const;

  const ClusterContext& context_;
  Placement& placement_;
  NodeId node_;
  std::vector<NodeId> holders_;
  /// A command is being run, and memory is measured once it is over.
  bool is_applying_ = false;

 private:
  /// Says that a session's notices up to `count` have reached its client's node. It has only whole
  /// words, which can be copied as soon as they are stored.
  struct Notices {
    std::uint64_t count = 0;
    Session* session = nullptr;
    std::uint64_t generation = 0;
  };

  void carry_commands(Session& session, std::uint64_t count, std::uint64_t bytes,
                      bool is_resent) override;
  void carry_notices(Session& session, std::uint64_t count) override;
  void notices_arrived(const Notices& notices) const;
  [[nodiscard]] bool reaches(NodeId node) const override {
    return context_.fabric.flows(node_, node);
  }
  void publish_sent(const Session& session) override;
  void delivery_sent(NodeId to) override;
  void delivery_lost(engine::Body body) override {
    context_.observer.delivery_lost(body, placement_.queue());
  }

  engine::IntrusiveList<Session, &Session::at_host> sessions_;
};

}  // namespace brokersim::cluster
