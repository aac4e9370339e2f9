#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "sim/serve/broker/channel_ledger.hpp"
#include "sim/serve/broker/node_state.hpp"
#include "sim/serve/broker/real_connection.hpp"

namespace brokersim::serve {

class ServedRun;

/// A real connection, between its front end and the engine's endpoint. It lasts until both have
/// finished with it: the handle keeps one share of it, and the run another.
class TrackedConnection final : public RealConnection,
                                engine::EndpointClient,
                                public std::enable_shared_from_this<TrackedConnection> {
 public:
  /// `before_use` brings the clock up to date.
  TrackedConnection(ServedRun& run, RealClient& client, NodeId node,
                    std::function<void()> before_use);
  /// Call this once.
  ConnectionHandle make_handle();

  [[nodiscard]] bool may_read() override;
  [[nodiscard]] bool is_silent() const override;
  bool admits_publish() override;
  void send(engine::ChannelNumber channel, const engine::Method& method) override;
  void publish(engine::ChannelNumber channel, Payload payload) override;

  [[nodiscard]] NodeId node() const { return node_; }
  /// Its node has ended it. The client learns that in attend(), unless the node is silent.
  void lose(ConnectionLoss loss);
  /// Between commands: tells the client what has changed, and finishes closing.
  void attend();
  /// Leaves the run at once, and tells the client of any loss.
  void detach();
  /// The same without a word to the engine or the client, since the run is being destroyed.
  void abandon();

 private:
  void hang_up() override;
  void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery) override;
  void reply(engine::ChannelNumber channel, const engine::Reply& reply) override;
  void release(engine::ChannelNumber channel, Body body, bool was_routed) override;

  /// Whether the node takes a method now.
  bool begin_sending();
  void hear_of_connection(const engine::Reply& reply);
  void end_channel(engine::ChannelNumber channel);
  void end_channels();
  void set_open(bool is_open);
  [[nodiscard]] ChannelLedger* ledger_of(engine::ChannelNumber channel);

  /// Null once it has left the run.
  ServedRun* run_;
  /// Null once it is to hear no more.
  RealClient* client_;
  NodeId node_;
  std::function<void()> before_use_;
  std::shared_ptr<TrackedConnection> share_of_handle_;
  std::unique_ptr<engine::Endpoint> endpoint_;
  engine::VhostId vhost_{};
  std::map<engine::ChannelNumber, ChannelLedger> channels_;
  std::optional<ConnectionLoss> loss_;
  bool is_open_ = false;
  bool is_closing_ = false;
  bool is_consumer_ = false;
  // Why it is not read.
  bool is_blocked_ = false;
  bool is_stopped_ = false;
  /// The client awaits resume().
  bool is_held_ = false;
};

}  // namespace brokersim::serve
