#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "bench/live/amqp/event_loop.hpp"
#include "engine/amqp/result.hpp"

namespace brokersim::live {

/// The broker closed the channel in answer to a method.
class ChannelRefusal : public std::runtime_error {
 public:
  ChannelRefusal(engine::ReplyCode reply_code, const std::string& text)
      : runtime_error(text), code(reply_code) {}

  engine::ReplyCode code;
};

/// A connection with one channel in confirm mode, whose calls wait for the broker's answer. It is
/// for checks before and after a run. Any call may throw ChannelRefusal, after which the next call
/// opens a new channel.
class BlockingChannel final : public FrameHandler {
 public:
  BlockingChannel(const BrokerAddress& address, EventLoop& loop, const std::string& name,
                  Duration heartbeat = 0);

  void call(const Method& method);
  /// Returns the number of ready messages, or nothing if there is no such queue.
  std::optional<std::uint32_t> count(const std::string& queue);
  /// Publishes through the default exchange, and returns how many of the messages were nacked.
  std::uint64_t publish(const std::string& queue, std::uint64_t messages, std::uint32_t size_bytes);
  /// Gets one message and rejects it. Returns its routing key, or nothing if the queue is empty.
  std::optional<std::string> get_and_reject(const std::string& queue, bool requeue);
  /// Waits for that long, and serves the loop's connections meanwhile.
  void pause(Duration time);
  void close();

 private:
  struct Fetched {
    engine::DeliveryTag tag = 0;
    std::string routing_key;
  };

  void on_frame(const wire::Frame& frame) override;
  void lost(const ConnectionLost& loss) override { throw loss; }
  void on_confirm(const Confirmation& confirmation);
  void open_if_closed();
  void await(const std::function<bool()>& is_done);

  Duration timeout_;
  bool is_open_ = false;
  bool is_answered_ = false;
  std::optional<ChannelRefusal> refusal_;
  std::uint32_t ready_ = 0;
  std::optional<Fetched> fetched_;
  std::uint64_t published_ = 0;
  std::set<std::uint64_t> unconfirmed_;
  std::uint64_t nacked_ = 0;
};

}  // namespace brokersim::live
