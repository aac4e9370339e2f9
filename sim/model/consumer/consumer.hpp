#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "sim/model/client.hpp"
#include "sim/model/consumer/subscriptions.hpp"
#include "sim/model/consumer/worker.hpp"

namespace brokersim {

class ConsumerGroup;

/// One consumer instance. It only joins its parts: subscriptions fill the inbox, workers take from
/// it, and the two policies end each task through the acknowledger.
class Consumer final : public Client {
 public:
  Consumer(ConsumerGroup& group, std::uint32_t instance);

  /// Counted from what it really holds, for the ledger's audit.
  [[nodiscard]] std::uint64_t copies_held() const;

  // What its workers tell it.
  void worker_is_free(Worker& worker);
  /// The same, where it is known that the consumer runs, just acks, and has nothing in its inbox.
  void worker_is_idle(Worker& worker) {
    keep_free(worker);
    --occupied_;
  }
  Inbox& inbox() { return inbox_; }
  void handler_crashed();

 private:
  friend class CachePrefetcher;

  void begin_work() override;
  void wind_down() override;
  void halt(bool crashed) override;
  void set_frozen(bool is_frozen) override;
  [[nodiscard]] bool can_abort_stopping() const override { return false; }

  [[nodiscard]] std::size_t setup_round_trips() const override;
  void add_setup(std::vector<engine::Method>& methods) const override;
  void opened_at_broker() override;
  void closed_at_broker() override;
  void node_lost(bool is_lost) override;
  void channel_opened() override;
  void channel_lost() override;
  void delivered(Task& task) override;
  void delivered_ahead(Task& task, Time arrival) override;
  void found_empty() override;
  void all_answered() override;

  [[nodiscard]] bool has_free_worker() const { return occupied_ < concurrency_; }
  [[nodiscard]] bool polls() const { return !is_plain_ && subscriptions_.polls(); }
  [[nodiscard]] bool is_draining() const {
    return is_stopping() && context_.spec.on_stop == OnStop::drain;
  }
  [[nodiscard]] bool has_work_to_finish() const;
  void stop_receiving();
  void attend_to_delivery();
  void add_worker();
  void keep_free(Worker& worker) { worker.next_free = std::exchange(free_worker_, &worker); }
  Worker& take_free_worker() {
    ++occupied_;
    return *std::exchange(free_worker_, free_worker_->next_free);
  }
  void prepare_to_work();
  void hand_out_work();
  void finish_work();
  void forget_deliveries();
  void end_grace();
  void count_as_present(std::int64_t change);

  // First what every message touches.
  alignas(kCacheLine) ConsumerContext context_;
  /// The first of a chain of those that have no task.
  Worker* free_worker_ = nullptr;
  std::uint32_t occupied_ = 0;
  std::uint32_t concurrency_;
  /// A plain consumer does not block, poll or batch, and is not a job. While it is busy, it only
  /// has to start its workers.
  bool is_plain_;
  Inbox inbox_;
  WorkerTools tools_;
  /// Most consumers have no other, and here it is on the same page of memory as the rest.
  Worker first_worker_;

  /// Null unless the consumer has one.
  std::unique_ptr<Breaker> breaker_;
  SuccessPolicy on_success_;
  Acknowledger acknowledger_;
  ConsumerGroup& group_;
  CapacityMeters& worker_meters_;
  FailurePolicy on_failure_;
  Subscriptions subscriptions_;
  /// Null unless it reads a stream.
  std::unique_ptr<ReaderPart> reader_;
  /// Made when first needed, so that a large `concurrency` costs nothing unused.
  std::vector<std::unique_ptr<Worker>> more_workers_;
  Timer<Consumer, &Consumer::end_grace> grace_timer_;
};

}  // namespace brokersim
