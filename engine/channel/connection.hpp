#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/channel/channel.hpp"
#include "engine/cluster/flow_control.hpp"
#include "engine/core/ring.hpp"
#include "engine/endpoint.hpp"

namespace brokersim::engine {

struct BrokerParts;

/// The engine's endpoint: one connection to one node. It opens and closes channels, and hands each
/// its methods in order. In a cluster a channel may have to wait, so there it also keeps a mailbox
/// for each, and stops the client's socket when one has too many publishes to work through.
class alignas(kCacheLine) Connection final : public Endpoint {
 public:
  Connection(BrokerParts& parts, EndpointClient& client, NodeId node);
  ~Connection() override;

  void send(Time now, ChannelNumber number, const Method& method) override;
  bool try_publish(Time now, ChannelNumber number, const Message& message) override;
  bool try_ack(Time now, ChannelNumber number, DeliveryTag tag) override;
  void time_out(Time now) override;

  /// kNone while it is closed.
  [[nodiscard]] ConnectionId id() const { return id_; }
  [[nodiscard]] NodeId node() const { return node_; }
  [[nodiscard]] VhostId vhost() const { return vhost_; }
  /// Null unless it is open.
  [[nodiscard]] Channel* channel(ChannelNumber number) const {
    if (usually(number == 1)) return first_channel_;
    return number < channels_.size() ? channels_[number] : nullptr;
  }

  /// Goes on with whatever waits, once the present command is over.
  void wake() { wake_up_.set_by(context_.now); }
  void stop_receiving();
  /// Tells the client why, and closes.
  void fail(const Refusal& why, RemovalReason fate_of_exclusive_queues = RemovalReason::deleted);
  /// Closes without telling the client. The result is its id, which the caller must give to
  /// ConnectionTable::release().
  ConnectionId close_channels();

 private:
  friend class Inspector;

  struct Mailbox {
    Ring<Method> methods;
    std::int32_t credit = kInitialCredit;
    /// Publishes that the channel has taken, and has given no credit for.
    std::int32_t taken = 0;
    /// Credit that fell due while the channel was congested, and is given once it is not.
    std::int32_t owed = 0;
  };

  /// False if the method is postponed.
  bool perform(ChannelNumber number, const Method& method);
  bool perform_rare(ChannelNumber number, Channel& channel, const Method& method);
  void perform_without_channel(ChannelNumber number, const Method& method);
  void open(const OpenConnection& method);
  void open_channel(ChannelNumber number, const OpenChannel& method);
  void close_channel(ChannelNumber number);
  void refuse_method(ChannelNumber number, const Refusal& why,
                     ChannelClosed::Refused refused = ChannelClosed::Refused::call);
  void resume_deliveries(Time now);

  void post(ChannelNumber number, const Method& method);
  [[nodiscard]] bool is_ready(ChannelNumber number) const;
  bool take(ChannelNumber number, Mailbox& mailbox, const Method& method);
  void grant_credit(ChannelNumber number);
  void work();
  void close_if_idle();

  BrokerParts& parts_;
  Context& context_;
  EndpointClient& client_;
  /// Most connections have no other, so a method reads only the start of this object.
  Channel* first_channel_ = nullptr;
  /// By number.
  std::vector<Channel*> channels_;
  NodeId node_;
  ConnectionId id_ = kNone<ConnectionId>;
  VhostId vhost_{};
  std::uint32_t attempt_ = 0;
  std::uint32_t open_channels_ = 0;
  bool is_closing_ = false;
  /// By number. They last as long as the connection object, since a closed channel still drains.
  std::vector<Mailbox> mailboxes_;
  std::uint32_t mailboxes_without_credit_ = 0;
  Timer wake_up_;
  /// Nothing if it may publish as anybody.
  std::optional<std::string> user_;
  std::string_view name_;
  Time opened_at_ = 0;
  /// It outlasts the channels, whose queues read it.
  std::shared_ptr<Backpressure> backpressure_;
  std::size_t resumptions_ = 0;
};

}  // namespace brokersim::engine
