#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bench/live/amqp/amqp_connection.hpp"

namespace brokersim::live {

class FrameHandler;

/// Serves all connections from one thread. Asio only moves bytes: frames are handled in read(), so
/// the caller decides what its virtual clock shows when they are.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  void flush();
  /// Returns early if a socket has done something.
  void wait(Duration longest);
  /// Hands over what had arrived by the last wait().
  void read();

  /// Does all three until `is_done`. Throws, saying what it waited for, once `timeout` has passed.
  void await(const std::function<bool()>& is_done, Duration timeout, std::string_view what);

 private:
  friend class FrameHandler;
  struct Asio;

  std::unique_ptr<Asio> asio_;
  std::vector<FrameHandler*> handlers_;
};

/// Owns one connection, and handles the frames that arrive on it.
class FrameHandler {
 public:
  explicit FrameHandler(EventLoop& loop) : loop_(loop) { loop.handlers_.push_back(this); }
  virtual ~FrameHandler() { std::erase(loop_.handlers_, this); }
  FrameHandler(const FrameHandler&) = delete;
  FrameHandler& operator=(const FrameHandler&) = delete;

  virtual void on_frame(const wire::Frame& frame) = 0;
  /// `amqp` is already null when this is called.
  virtual void lost(const ConnectionLost& loss) = 0;
  /// While false, it neither reads nor sends heartbeats.
  [[nodiscard]] virtual bool is_listening() const { return true; }

  /// Null while it has no connection.
  std::unique_ptr<AmqpConnection> amqp;

 protected:
  void begin_connecting(const BrokerAddress& address, Duration heartbeat, std::string name);
  /// Serves all connections until this one is open or lost.
  void await_connection();

  EventLoop& loop_;
};

}  // namespace brokersim::live
