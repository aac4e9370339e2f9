#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <variant>

#include "engine/cluster/nodes.hpp"
#include "engine/endpoint.hpp"
#include "sim/model/network/socket_buffer.hpp"
#include "sim/model/profile/serial_process.hpp"
#include "sim/scenario/spec/profile.hpp"

namespace brokersim {

class BrokerCosts;

/// The broker's work for one connection, both ways. It stands between the client and another
/// endpoint. It stops reading while its queues' processes are too far behind; the socket then
/// fills, and the client has to wait.
class ConnectionProcess final : public engine::Endpoint, public engine::EndpointClient {
 public:
  ConnectionProcess(Scheduler& scheduler, BrokerCosts& costs, engine::EndpointClient& client,
                    SocketBuffer& socket);

  /// It must be this process's endpoint. `node` says where that is connected at present.
  void lead_to(engine::Endpoint& next, std::function<engine::NodeId()> node);

  void send(Time now, engine::ChannelNumber channel, const engine::Method& method) override;
  void time_out(Time now) override { next_->time_out(now); }

  void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery) override;
  void reply(engine::ChannelNumber channel, const engine::Reply& reply) override;
  void release(engine::ChannelNumber channel, engine::Body body, bool was_routed) override {
    client_.release(channel, body, was_routed);
  }

  void charge(Duration cost) { process_.charge(cost); }
  /// Takes one credit, and holds later confirms back, until the action is run.
  Action await_queue();
  /// Not counting replies to calls, which are no jobs.
  [[nodiscard]] std::uint64_t deliveries_on_the_way() const { return deliveries_; }

 private:
  struct Outgoing {
    engine::ChannelNumber channel = 0;
    std::variant<engine::Delivery, engine::Reply> frame;
    /// It waits for all queue work with a lower ticket than this,
    std::uint64_t after_ticket = 0;
    /// or for its queue's own work on it.
    bool awaits_dispatch = false;
  };

  /// What one channel sends, which leaves in order.
  struct Lane {
    ConnectionProcess& owner;
    Ring<Outgoing> waiting;
    std::uint64_t first_number = 0;

    void dispatched(std::uint64_t number);
  };

  void read();
  void perform_next();
  void queue_done(std::uint64_t ticket);

  Lane& lane_of(engine::ChannelNumber channel);
  void advance(Lane& lane);
  void written();
  void send_next();

  Scheduler& scheduler_;
  BrokerCosts& costs_;
  const Profile& profile_;
  engine::EndpointClient& client_;
  SocketBuffer& socket_;
  engine::Endpoint* next_ = nullptr;
  std::function<engine::NodeId()> node_;
  SerialProcess process_;

  /// The first `being_read_` of them are with the process.
  Ring<engine::Request> requests_;
  std::size_t being_read_ = 0;
  std::size_t publishes_being_read_ = 0;

  /// From `first_ticket_` on: whether a queue has done that work.
  Ring<char> tickets_;
  std::uint64_t first_ticket_ = 0;

  /// By channel.
  std::deque<Lane> lanes_;
  Ring<Outgoing> leaving_;
  std::uint64_t deliveries_ = 0;
};

}  // namespace brokersim
