#pragma once

#include "engine/core/ring.hpp"
#include "sim/model/producer/receipts.hpp"
#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

/// Waits for the reply to each message. A request's sequence number is its correlation id.
class RpcCaller {
 public:
  RpcCaller(const ProducerContext& context, const RpcSpec& spec);

  [[nodiscard]] std::size_t setup_round_trips() const;
  /// Subscribes to the replies, on a channel that is being opened.
  void add_setup(std::vector<engine::Method>& methods) const;
  void queue_declared(QueueId queue);

  [[nodiscard]] bool has_room() const { return !spec_.in_flight || waiting_ < *spec_.in_flight; }
  [[nodiscard]] bool is_idle() const { return waiting_ == 0; }

  void called(const MessageRecord& request);
  void answered(Body reply);
  /// The reply address went with the channel, so every call fails.
  void channel_lost();

 private:
  struct Call {
    Time born = 0;
    Time sent = 0;
    Body reply{};
    bool is_over = false;
  };

  Call* find(Body reply);
  [[nodiscard]] std::size_t distance_from_oldest(Body reply) const;
  void end(Call& call);
  void fail_oldest();
  void watch_timeout();
  void time_out();

  ProducerContext context_;
  const RpcSpec& spec_;
  /// By correlation id; the front is never over.
  Ring<Call> calls_;
  std::uint32_t waiting_ = 0;
  Timer<RpcCaller, &RpcCaller::time_out> timer_;
};

}  // namespace brokersim
