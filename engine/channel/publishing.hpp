#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/channel/responder.hpp"
#include "engine/channel/services.hpp"

namespace brokersim::engine {

/// The half of a channel that takes messages in: checks, returns, confirms, and the publishes of
/// a transaction.
class Publishing {
 public:
  Publishing(ChannelServices& services, QueueClient& client, Responder& responder, Caller caller,
             ChannelId channel)
      : context_(services.context),
        catalog_(services.catalog),
        transport_(services.transport),
        client_(client),
        responder_(responder),
        vhost_(caller.vhost),
        reply_addresses_(services.replies),
        user_(caller.user),
        channel_(channel) {}

  /// `reply_address` is that of the channel's direct reply-to consumer.
  Status publish(const Message& message, const std::optional<Symbol>& reply_address);
  /// The same, only if the message is plain and its route has a shortcut.
  bool try_shortcut(const Message& message);
  /// Once a publish or a commit has all its answers, the client gets one.
  void answered(Ticket ticket, Admission admission);
  Status select_confirms();
  Status select_transactions();
  [[nodiscard]] bool transactional() const { return mode_ == Mode::transactions; }
  /// It stops at a message whose queue has gone, and goes on past one that is refused. If the
  /// channel has `remembered` that queue and never published to it, the message is just dropped.
  /// A refusal by a queue comes later, through the responder.
  Status commit(const std::unordered_set<QueueId>& remembered);
  void rollback();
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  void list_names(Names& names) const;

 private:
  friend class Inspector;

  enum class Mode : std::uint8_t { plain, confirms, transactions };

  /// A publish in confirm mode, whose ticket is its number, or a commit.
  struct Unconfirmed {
    /// The count is one higher while the message is being sent, so that an early answer cannot
    /// bring it to zero before every queue has been asked.
    std::size_t answers_due = 1;
    Admission admission = Admission::taken;
  };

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
    /// It has entered a delay or reached a requester already.
    bool has_left = false;
    std::size_t targets_end = 0;
    std::size_t replies_end = 0;
  };

  Status publish_in_steps(const Message& message, const std::optional<Symbol>& reply_address);
  void remember_shortcut(const Envelope& envelope, const Route& route);
  [[nodiscard]] Refusal refuse_entry(const Message& message) const;
  Status check_annotations(Envelope& envelope, const std::optional<Symbol>& reply_address);
  void count_publish(const Message& message, const Route& route);
  void count_copies(const Envelope& envelope, const Route& route) const;
  void send_return(const Envelope& envelope);
  void withhold(const Envelope& envelope, const Route& route, bool mandatory);
  Ticket open_ticket();
  void expect_answers(Ticket ticket, const Route& route);
  void send(const Uncommitted& message, const Uncommitted& previous, Ticket ticket);
  /// Null if the queue has gone.
  [[nodiscard]] Queue* find_target(const Target& target) const;
  const Route& route_of(const Uncommitted& message, const Uncommitted& previous);
  void release(const Uncommitted& message, bool went_on);
  void forget_transaction();

  Context& context_;
  Catalog& catalog_;
  Transport& transport_;
  QueueClient& client_;
  Responder& responder_;
  VhostId vhost_;
  Mode mode_ = Mode::plain;
  /// From `first_unconfirmed_` on.
  Ring<Unconfirmed> unconfirmed_;
  Ticket first_unconfirmed_ = 1;

  ReplyAddresses& reply_addresses_;
  /// See Caller::user.
  const std::string* user_;
  ChannelId channel_;
  std::vector<Uncommitted> uncommitted_;
  std::vector<Target> targets_;
  std::vector<Symbol> replies_;
  Route committed_route_;
};

}  // namespace brokersim::engine
