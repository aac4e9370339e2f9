#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/cache_prefetcher.hpp"
#include "sim/kernel/event_heap.hpp"
#include "sim/model/client_services.hpp"

namespace brokersim {

class Consumer;

/// Among thousands of consumers, what a message visits has left the processor's cache, and each
/// pointer followed is a wait for memory. The prefetcher runs a few messages ahead, and follows
/// one more pointer for each of them at each step. It only reads, so no result depends on it.
class CachePrefetcher final : public CacheHints {
 public:
  CachePrefetcher(Scheduler& scheduler, Recorder& recorder, const QueueDirectory& queues,
                  const engine::Broker& broker);

  void count_consumer() override;
  void watch(engine::ChannelId channel, const Client& consumer) override;
  void follow_line(engine::ChannelId served) override;
  void expect_messages(MessageClass& messages, std::uint32_t sender,
                       std::uint64_t sequence) override;

 private:
  static constexpr std::size_t kCrowd = 256;
  /// By then the histograms have grown, and the run is likely to repay the cost of huge pages.
  static constexpr std::uint64_t kLongRun = 200'000;

  void expect_event(const Action& action);
  void expect_delivery(engine::CachePrefetcher::Turn turn);
  static void prefetch_parts(const Consumer& consumer);

  Scheduler& scheduler_;
  Recorder& recorder_;
  const QueueDirectory& queues_;
  engine::CachePrefetcher in_broker_;
  std::size_t consumer_count_ = 0;
  std::uint64_t handlings_ = 0;
  /// By channel. An entry may be out of date, but consumers last as long as the replication.
  std::vector<const Consumer*> consumer_on_;
  /// Timers, which like their workers last as long as the replication.
  Pipeline<const void*> ends_of_handlings_;
  Pipeline<const Consumer*> deliveries_;
};

}  // namespace brokersim
