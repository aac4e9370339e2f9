#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/core/time.hpp"

namespace brokersim::engine {

class Catalog;

/// RabbitMQ's `message_stats`, which count what channels do, and then two levels.
enum class Figure : std::uint8_t {
  publish,
  /// For an exchange: the copies that it made of what was published to it.
  publish_out,
  confirm,
  return_unroutable,
  drop_unroutable,
  deliver,
  deliver_no_ack,
  get,
  get_no_ack,
  get_empty,
  redeliver,
  ack,
  ready,
  unacked,
};

/// The figures of one queue, exchange, channel or virtual host, now and in the recent past.
class History {
 public:
  /// Samples are taken whenever the date is a multiple of this.
  static constexpr Duration kStep = 5 * kSecond;
  static constexpr Duration kLength = 11 * kMinute;

  std::uint64_t& operator[](Figure figure) { return present_[static_cast<std::size_t>(figure)]; }
  std::uint64_t operator[](Figure figure) const {
    return present_[static_cast<std::size_t>(figure)];
  }
  /// In the last sample up to that time, or 0 if there is none.
  [[nodiscard]] std::uint64_t at(Time time, Figure figure) const;
  void take_sample(Time now);

 private:
  using Figures = std::array<std::uint64_t, static_cast<std::size_t>(Figure::unacked) + 1>;

  Figures present_{};
  /// Only those that differ from the one before.
  std::vector<std::pair<Time, Figures>> samples_;
};

/// How many there have been. Those that existed when the counting began are included.
struct Churn {
  std::uint64_t connections = 0;
  std::uint64_t channels = 0;
  std::uint64_t queues = 0;
  std::uint64_t queue_declarations = 0;
};

/// What the management API reports. A broker has none until Inspector::keep_statistics().
class Statistics {
 public:
  /// `epoch` is the date of time zero.
  Statistics(const Catalog& catalog, Time epoch) : catalog_(catalog), epoch_(epoch) {}

  /// Call it before the broker acts at a later time. Nothing changes between actions, so one sample
  /// stands for all the steps that have passed.
  void advance(Time now);
  void read_levels();

  void open(ChannelId channel, VhostId vhost);
  /// Adds to the figure of a channel, of its virtual host and, if there is one, of the queue.
  void count(Figure figure, ChannelId channel, QueueId queue = kNone<QueueId>,
             std::uint64_t amount = 1) {
    of(channel)[figure] += amount;
    of(homes_[index_of(channel)])[figure] += amount;
    if (queue != kNone<QueueId>) of(queue)[figure] += amount;
  }

  Churn churn;

  History& of(VhostId id) { return entry(vhosts_, index_of(id)); }
  History& of(ExchangeId id) { return entry(exchanges_, index_of(id)); }
  History& of(QueueId id) { return entry(queues_, index_of(id)); }
  History& of(ChannelId id) { return entry(channels_, index_of(id)); }

 private:
  static History& entry(std::deque<History>& table, std::size_t index) {
    if (index >= table.size()) table.resize(index + 1);
    return table[index];
  }

  const Catalog& catalog_;
  Time epoch_;
  Time next_sample_ = 0;
  // Deques, because views refer to their entries.
  std::deque<History> vhosts_, exchanges_, queues_, channels_;
  /// By channel.
  std::vector<VhostId> homes_;
};

}  // namespace brokersim::engine
