#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "bench/live/amqp/amqp_connection.hpp"

namespace brokersim::live {

/// Nanoseconds on the steady clock.
Time wall_clock();

/// Owns one connection, and handles the frames that arrive on it.
class FrameHandler {
 public:
  virtual ~FrameHandler() = default;

  virtual void on_frame(const amqp_frame_t& frame) = 0;
  /// `amqp` is already null when this is called.
  virtual void lost(const ConnectionLost& loss) = 0;
  /// While false, it neither reads nor sends heartbeats.
  [[nodiscard]] virtual bool is_listening() const { return true; }

  /// Null while it has no connection.
  std::unique_ptr<AmqpConnection> amqp;
};

/// Serves all connections from one thread.
class Poller {
 public:
  void add(FrameHandler& handler) { handlers_.push_back(&handler); }
  void remove(FrameHandler& handler) { std::erase(handlers_, &handler); }

  void flush();
  /// Returns early if a socket is ready or a signal comes.
  void wait(Duration longest);
  /// Hands over what had arrived by the last wait().
  void read();

  /// Does all three until `is_done`. Throws, saying what it waited for, once `timeout` has passed.
  void await(const std::function<bool()>& is_done, Duration timeout, std::string_view what);

 private:
  std::vector<FrameHandler*> handlers_;
  /// As of the last wait(), one for each handler.
  std::vector<pollfd> sockets_;
  Time next_heartbeat_poll_ = 0;
};

}  // namespace brokersim::live
