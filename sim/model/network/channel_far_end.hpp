#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "sim/model/network/channel_user.hpp"
#include "sim/model/network/client_declarer.hpp"
#include "sim/model/network/connection.hpp"

namespace brokersim {

/// A message that a consumer sends for one that it received: a reply, or the same one again.
struct Forward {
  engine::Message message;
  /// The job that it takes the place of; kNone for a reply.
  QueueId from = kNone<QueueId>;
  /// What becomes of that job.
  Fate fate = Fate::forwarded;
};

/// A Settle in one word, so that it fits in an event.
class PackedSettle {
 public:
  explicit PackedSettle(const engine::Settle& settle)
      : bits_(settle.tag << 3U | static_cast<std::uint64_t>(settle.verdict) << 1U |
              static_cast<std::uint64_t>(settle.multiple)) {}

  [[nodiscard]] engine::Settle unpack() const {
    return {bits_ >> 3U, static_cast<engine::Verdict>(bits_ >> 1U & 3U), (bits_ & 1U) != 0};
  }

 private:
  std::uint64_t bits_;
};

/// A channel at the broker's end of the links. It turns what arrives into methods for the
/// connection's endpoint, and sends the endpoint's replies down to the client.
class ChannelFarEnd {
 public:
  ChannelFarEnd(Connection& connection, Channel& near_end, ChannelUser& user,
                const ClientDeclarer* declarer, const std::string& subject);

  /// The address that publishes carry from now on.
  void set_reply_to(engine::Symbol address) { reply_to_ = address; }
  /// The engine's name for its latest opening.
  [[nodiscard]] engine::ChannelId id() const { return id_; }

  [[nodiscard]] ChannelUser& user() const { return user_; }

  // Arrivals from the client.
  void open(std::uint32_t attempt);
  void publish(Body body);
  void forward();
  void settle(PackedSettle packed);
  void send_next();
  void await_answers();
  // The same two, when they run ahead of the clock.
  void publish_ahead(Time arrival, Body body, MessageClass& messages);
  void ack_ahead(Time arrival, engine::DeliveryTag tag);

  // What the endpoint says.
  void deliver(const engine::Delivery& delivery);
  /// The same, with a hint of who will be served next.
  void deliver_among_many(const engine::Delivery& delivery);
  void reply(const engine::Reply& reply);
  void release(Body body, bool was_routed);

 private:
  friend class CachePrefetcher;

  /// A job that the ledger has marked as forwarded, although its new message has not been routed
  /// yet.
  struct PendingForward {
    Body body{};
    QueueId from{};
    Fate otherwise{};
  };

  void send(const engine::Method& method) {
    endpoint_.send(services_.scheduler.now(), number_, method);
  }
  void declare_before_publishing();
  void send_down_link(Task& task, std::uint32_t size_bytes);
  void end_forward(Body body, bool was_routed);
  void answered(bool is_subscribed = false);
  void report_if_all_answered();
  void closed_by_broker(const engine::Refusal& why);

  NetworkServices& services_;
  Ledger& ledger_;
  Connection& connection_;
  engine::Endpoint& endpoint_;
  Channel& near_end_;
  engine::ChannelNumber number_;
  engine::ChannelId id_ = kNone<engine::ChannelId>;
  /// Of the opening that the endpoint's replies belong to.
  std::uint32_t attempt_ = 0;
  bool declares_on_publish_;
  std::optional<engine::Symbol> reply_to_;
  std::list<PendingForward> pending_forwards_;

  ChannelUser& user_;
  const ClientDeclarer* declarer_;
  const std::string& subject_;
  std::size_t setup_size_ = 0;
  /// Until the client is told that the channel is open.
  std::size_t answers_due_ = 0;
  /// All methods of this opening that the endpoint has not answered yet.
  std::size_t unanswered_ = 0;
  bool awaits_answers_ = false;
};

}  // namespace brokersim
