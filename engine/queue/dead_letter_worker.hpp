#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "engine/queue/queue_client.hpp"
#include "engine/routing/route.hpp"

namespace brokersim::engine {

/// What a dead-letter worker needs of the rest of the broker.
class DeadLetterRouter {
 public:
  virtual ~DeadLetterRouter() = default;

  virtual const Route& route(const Envelope& envelope, NodeId node) = 0;
  /// True if the message has entered a delay or reached a requester.
  virtual bool deliver_outside_queues(const Route& route, const Envelope& envelope,
                                      NodeId node) = 0;
};

/// At-least-once dead-lettering. A quorum queue keeps each dead letter until all of its targets
/// have confirmed it. This publishes them from the leader's node, a few at a time.
class DeadLetterWorker final : QueueClient {
 public:
  /// `shrunk` is called when letters have gone on, since they count towards the length limit.
  DeadLetterWorker(Context& context, DeadLetterRouter& router, QueueId source,
                   std::function<void()> shrunk);

  /// Takes over the envelope.
  void add(const Envelope& envelope);
  /// The queue's settings have changed. What has had no route is tried again at once.
  void redirect(ExchangeId exchange, std::optional<Symbol> routing_key);
  /// A new leader has a new worker, which starts again on all that was not confirmed.
  void restart();
  /// The queue is in service again.
  void wake();
  void drop_all();
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  void list_names(Names& names) const;

  [[nodiscard]] std::uint64_t count() const { return untried_.size() + pending_.size(); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  struct Pending {
    Envelope envelope;
    /// It is empty until the dead letter has had a route.
    std::optional<Time> published_at;
    /// The queues that have it or may get it, and how many of them have yet to answer.
    std::vector<QueueId> offered_to;
    std::uint32_t unanswered = 0;
    bool was_refused = false;
  };

  void forward();
  void retry();
  void offer(Ticket ticket);
  void answered(Ticket ticket, QueueId queue, Admission admission) override;
  void release(const Envelope& envelope, bool went_on);
  [[nodiscard]] Copy copy_of(const Envelope& envelope) const;

  DeadLetterRouter& router_;
  QueueId source_;
  std::function<void()> shrunk_;
  Ring<Envelope> untried_;
  std::map<Ticket, Pending> pending_;
  Ticket last_ticket_ = kNoAnswer;
  std::uint64_t bytes_ = 0;
  Timer forwarding_;
  Timer retrying_;
};

}  // namespace brokersim::engine
