#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/flat_map.hpp"
#include "sim/metrics/message_record.hpp"
#include "sim/metrics/meters.hpp"

namespace brokersim {

/// Counts the completions that come behind a later message of the same producer instance.
class OrderWatch {
 public:
  /// Where a completed message stands among those of its sender.
  struct Mark {
    std::uint64_t sequence = 0;
    std::uint32_t sender = 0;
    QueueId queue{};
    engine::Symbol key{};
  };

  void add_sender() { senders_.emplace_back(); }

  void completed(const Mark& mark, TotalMeters& total) {
    Sender& sender = senders_[mark.sender];
    if (sender.queue != mark.queue || sender.key != mark.key) [[unlikely]] {
      sender.turn_to(mark.queue, mark.key);
    }
    const std::uint64_t sequence = mark.sequence;
    total.out_of_order += overtaken(*sender.latest_in_queue, sequence);
    total.out_of_order_by_key += overtaken(*sender.latest_with_key, sequence);
  }

  void prefetch_entries(const Mark& mark) const {
    const Sender& sender = senders_[mark.sender];
    sender.by_queue.prefetch_slot(index_of(mark.queue));
    sender.by_queue_and_key.prefetch_slot(key_of(mark.queue, mark.key));
  }

 private:
  struct Sender {
    // Most senders have one queue and one key, so the last entries are kept at hand.
    QueueId queue = kNone<QueueId>;
    engine::Symbol key{};
    std::uint64_t* latest_in_queue = nullptr;
    std::uint64_t* latest_with_key = nullptr;
    // The highest sequence completed.
    FlatMap<std::uint64_t> by_queue;
    FlatMap<std::uint64_t> by_queue_and_key;

    [[gnu::noinline]] void turn_to(QueueId next_queue, engine::Symbol next_key) {
      queue = next_queue;
      key = next_key;
      latest_in_queue = &by_queue[index_of(queue)];
      latest_with_key = &by_queue_and_key[key_of(queue, key)];
    }
  };

  static Count overtaken(std::uint64_t& latest, std::uint64_t sequence) {
    const bool behind = sequence < latest;
    latest = std::max(latest, sequence);
    return static_cast<Count>(behind);
  }

  std::vector<Sender> senders_;
};

}  // namespace brokersim
