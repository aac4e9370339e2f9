#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "bench/live/amqp/event_loop.hpp"
#include "bench/live/run/departures.hpp"
#include "bench/live/run/message_id.hpp"
#include "bench/live/run/route_table.hpp"
#include "bench/live/run/stream_tracker.hpp"

namespace brokersim::live {

/// What the frames of one delivery say about its message.
struct Arrival {
  MessageId id;
  QueueId queue{};
  engine::Symbol routing_key{};
  bool redelivered = false;
  /// The queues of its x-death header.
  std::vector<QueueId> died_in;
  /// Its x-stream-offset header.
  std::uint64_t offset = 0;
};

/// Keeps the ledger in a live run, by inferring which queue holds a copy of each message.
///
/// A publish adds a copy to each queue that it should reach. Deliveries correct that, since they
/// show where dead letters went. At the end, the broker's counts show how many copies it dropped.
class CopyTracker {
 public:
  CopyTracker(ClientServices& services, RouteTable& routes)
      : services_(services), routes_(routes), streams_(services) {}

  /// Both release the link's claim on the message. `message.from` is none for a first publish.
  void published(const engine::Message& message, const Destination& destination);

  struct Delivered {
    Body body{};
    std::uint32_t earlier_deliveries = 0;
    /// In the ledger's account of a stream; -1 for a queue.
    std::int64_t offset = -1;
  };
  /// Throws if this run did not send it.
  Delivered delivered(const Arrival& arrival);
  void acked(Body body, QueueId queue);
  void requeued(Body body, QueueId queue);
  void rejected(Body body, QueueId queue);

  [[nodiscard]] bool is_stream(QueueId queue) const {
    return services_.recorder.meters_of(queue).is_stream;
  }
  StreamTracker& streams() { return streams_; }
  [[nodiscard]] std::uint64_t copies_in(QueueId queue) const;
  /// Ends the copies that the queues turn out not to hold: as discarded where a rule could have
  /// dropped them, and else as lost.
  void reconcile(const std::map<QueueId, std::uint64_t>& held);

  [[nodiscard]] const std::map<QueueId, Departures>& departures() const { return departures_; }
  [[nodiscard]] const PeakDemand& peak() const { return peak_; }

 private:
  struct Copy {
    QueueId queue{};
    engine::Symbol routing_key{};
    std::uint32_t deliveries = 0;
    bool is_unacked = false;
    bool can_expire = false;
  };

  std::vector<Copy>& copies_of(Body body);
  Copy* find(Body body, QueueId queue, bool is_unacked);
  void enter(Body body, const Copy& copy);
  void leave(Body body, QueueId queue, bool is_unacked);
  Body identify(const Arrival& arrival);
  void explain_arrival(Body body, const Arrival& arrival);
  void dead_letter(Body body, Copy copy);
  bool could_be_dropped(Body body, const Copy& copy);
  bool could_be_discarded(Body body, const Copy& copy);
  std::vector<QueueId> dead_letter_queues(Body body, const Copy& copy);

  ClientServices& services_;
  RouteTable& routes_;
  StreamTracker streams_;
  /// By body.
  std::vector<std::vector<Copy>> copies_;
  /// By queue.
  std::vector<std::uint64_t> tracked_;
  /// The greatest numbers sent so far. A received id indexes tables, so it is checked against
  /// these.
  Identity greatest_;
  std::uint64_t all_tracked_ = 0;
  std::map<QueueId, Departures> departures_;
  PeakDemand peak_;
  /// On the wall clock. It is before time zero, so an age counted from it is never too low.
  Time created_ = wall_clock();
};

}  // namespace brokersim::live
