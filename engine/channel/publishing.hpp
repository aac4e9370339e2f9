#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_set>
#include <vector>

#include "engine/channel/services.hpp"

namespace brokersim::engine {

/// The half of a channel that takes messages in: checks, returns, confirms, and the publishes of
/// a transaction.
class Publishing {
 public:
  Publishing(ChannelServices& services, ChannelId channel, VhostId vhost)
      : services_(services), context_(services.context), channel_(channel), vhost_(vhost) {}

  /// `reply_address` is that of the channel's direct reply-to consumer.
  Status publish(const Message& message, const std::optional<Symbol>& reply_address);
  Status select_confirms();
  Status select_transactions();
  [[nodiscard]] bool transactional() const { return mode_ == Mode::transactions; }
  /// It stops at a message whose queue has gone, and goes on past one that is refused. If the
  /// channel has `remembered` that queue and never published to it, the message is just dropped.
  Status commit(const std::unordered_set<QueueId>& remembered);
  void rollback();
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;

 private:
  enum class Mode : std::uint8_t { plain, confirms, transactions };

  /// A queue as it was when a message was routed to it.
  struct Target {
    QueueId queue{};
    QueueType type{};
    std::uint64_t serial = 0;
  };

  /// Routed when it was published. Its parts of the lists below end at these positions.
  struct Uncommitted {
    Envelope envelope;
    bool returns = false;
    bool was_delayed = false;
    std::size_t targets_end = 0;
    std::size_t replies_end = 0;
  };

  [[nodiscard]] Refusal refuse_entry(const Message& message) const;
  Status check_annotations(Envelope& envelope, const std::optional<Symbol>& reply_address);
  void give_back(const Envelope& envelope);
  void withhold(const Envelope& envelope, const Route& route, bool mandatory);
  /// False if that fails the transaction.
  bool send(const Uncommitted& message, const Uncommitted& previous);
  /// Null if the queue has gone.
  [[nodiscard]] Queue* find_target(const Target& target) const;
  const Route& route_of(const Uncommitted& message, const Uncommitted& previous);
  void release(const Uncommitted& message, bool went_on);
  void forget_transaction();

  ChannelServices& services_;
  Context& context_;
  ChannelId channel_;
  VhostId vhost_;
  Mode mode_ = Mode::plain;
  std::uint64_t last_confirmed_ = 0;
  Sender sender_;

  std::vector<Uncommitted> uncommitted_;
  std::vector<Target> targets_;
  std::vector<Symbol> replies_;
  Route committed_route_;
};

}  // namespace brokersim::engine
