#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/observer.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/metrics/early_deliveries.hpp"
#include "sim/metrics/ledger.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/metrics/readings.hpp"
#include "sim/metrics/step.hpp"
#include "sim/metrics/time_series.hpp"

namespace brokersim {

class StreamLedger;

/// A consumer instance, as the recorder knows it.
struct Handler {
  ConsumerMeters* meters = nullptr;
  std::uint32_t instance = 0;
};

/// The same for a producer instance.
struct Publisher {
  ProducerMeters* meters;
  std::uint32_t instance;
};

struct Success {
  Body body{};
  engine::Symbol routing_key{};
  /// Including that of earlier stages.
  ClientTime spent;
  /// It publishes no child, so the message's way ends here.
  bool is_last_stage = true;
};

/// Turns what the broker and the clients do into meter readings, ledger entries and traced steps.
class Recorder final : public engine::Observer, Ledger::Listener {
 public:
  Recorder(const Scheduler& scheduler, Meters meters, std::uint64_t live_limit,
           StepListener listener);
  ~Recorder() override;

  [[nodiscard]] Time now() const { return scheduler_.now(); }
  /// It is made when it is first needed.
  StreamLedger& streams();
  Meters& meters() { return meters_; }
  Ledger& ledger() { return ledger_; }
  EarlyDeliveries& early_deliveries() { return early_deliveries_; }
  SeriesSampler& sampler() { return sampler_; }
  Readings& readings() { return readings_; }
  /// Returns the time of the last completion since the previous call, if there was one.
  std::optional<Time> take_last_completion();

  // These register what is to be measured.
  void watch(QueueId queue, QueueMeters& meters);
  void watch(engine::ExchangeId exchange, ExchangeMeters& meters);
  std::uint32_t add_sender(ProducerMeters& meters, std::uint32_t instance, const Lineage& lineage);
  /// Message classes are numbered in the order of these calls.
  void add_message_class(std::string child_of) { child_of_.push_back(std::move(child_of)); }

  [[nodiscard]] Publisher sender(std::uint32_t number) const { return senders_[number]; }
  QueueMeters& meters_of(QueueId queue) { return *queues_[index_of(queue)]; }
  void succeeded(const Success& success, Job& job, const Handler& handler);
  /// The meters' part of a success that is no duplicate.
  void count_completion(const Success& success, const MessageRecord& message, QueueId queue,
                        ConsumerMeters& consumer);

  [[nodiscard]] bool is_tracing() const { return static_cast<bool>(listener_); }
  void trace(const char* what, Body body, QueueId queue = kNone<QueueId>,
             const Handler* handler = nullptr) {
    if (is_tracing()) send_step(what, body, queue, handler, nullptr);
  }
  void trace(const char* what, Body body, QueueId queue, const RelayMeters& relay) {
    if (is_tracing()) send_step(what, body, queue, nullptr, nullptr, &relay);
  }

  void passed(engine::ExchangeId exchange, Body body, engine::RoutingOutcome outcome) override;
  void unroutable(Body body) override;
  void enqueued(QueueId queue, Body body) override;
  void dispatched(QueueId queue, Body body, Duration waited, bool redelivered) override;
  void passed_through(QueueId queue, Body body) override;
  void requeued(QueueId queue, Body body) override;
  void recovered(QueueId queue, Body body) override;
  void acked(QueueId queue, Body body) override;
  void removed(const engine::Removal& removal) override;
  void held(const engine::Copy& copy) override;
  void released(const engine::Copy& copy, bool went_on) override;
  void appended(const engine::StreamEntry& entry) override;
  void read(const engine::StreamEntry& entry, engine::ConsumerId consumer) override;
  void credited(QueueId queue, engine::ConsumerId reader, std::uint32_t count, bool acked) override;
  void trimmed(const engine::StreamEntry& entry, engine::RemovalReason reason) override;
  void ended_badly(Body body, QueueId queue, Fate fate) override;
  /// The broker has dispatched it, and no client will get it.
  void delivery_lost(Body body, QueueId queue);

 private:
  void reading_settled(Body body, Job& job) override;
  void count_unread(Unfinished& found, Time now) const override;
  /// Whether the message is not a reply, is not traced, and has its first job in that queue.
  [[nodiscard]] bool is_first_job(Body body, QueueId queue) const {
    return usually(index_of(body) < untraced_below_) &&
           usually(ledger_[body].first_job.queue == queue);
  }
  void pass_in_steps(QueueId queue, Body body);
  void ack_in_steps(QueueId queue, Body body);
  void count_ack(QueueId queue, Body body);
  ProducerMeters& producer_of(Body body) { return *senders_[ledger_[body].sender].meters; }
  ExchangeMeters* meters_of(engine::ExchangeId exchange);
  void trace(const char* what, Body body, const ExchangeMeters* exchange);
  [[gnu::cold]] void send_step(const char* what, Body body, QueueId queue, const Handler* handler,
                               const ExchangeMeters* exchange, const RelayMeters* relay = nullptr);

  const Scheduler& scheduler_;
  Meters meters_;
  Ledger ledger_;
  SeriesSampler sampler_;
  Readings readings_{meters_, sampler_};
  StepListener listener_;
  std::uint32_t untraced_below_ = is_tracing() ? 0 : kReplyFlag;
  Time last_completion_ = kNever;
  // By the engine's ids.
  std::vector<QueueMeters*> queues_;
  std::vector<ExchangeMeters*> exchanges_;
  std::vector<Publisher> senders_;
  std::vector<std::string> child_of_;
  std::unique_ptr<StreamLedger> streams_;
  EarlyDeliveries early_deliveries_;
};

}  // namespace brokersim
