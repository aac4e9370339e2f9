#include "bench/live/amqp/event_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <utility>

#include "sim/input/quantities.hpp"

namespace brokersim::live {
namespace {

/// Heartbeats, timeouts and interruptions are looked at this often.
constexpr Duration kLongestWait = 50 * kMillisecond;
/// So that one busy connection does not starve the others.
constexpr int kMostFramesInTurn = 768;

void read_frames(FrameHandler& handler) {
  for (int frames = 0; frames < kMostFramesInTurn && handler.amqp; ++frames) {
    const std::optional<wire::Frame> frame = handler.amqp->receive();
    if (!frame) return;
    handler.on_frame(*frame);
  }
}

}  // namespace

struct EventLoop::Asio {
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  /// io_context::run_for() would round to milliseconds.
  boost::asio::steady_timer timer{io};
};

EventLoop::EventLoop() : asio_(std::make_unique<Asio>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::flush() {
  for (const FrameHandler* handler : handlers_) {
    if (handler->amqp) handler->amqp->flush();
  }
}

void EventLoop::wait(Duration longest) {
  flush();
  const bool has_input = std::ranges::any_of(handlers_, [](const FrameHandler* handler) {
    return handler->amqp && handler->is_listening() && handler->amqp->has_input();
  });
  if (longest > 0 && !has_input) {
    asio_->timer.expires_after(std::chrono::nanoseconds(std::min(longest, kLongestWait)));
    asio_->timer.async_wait([](boost::system::error_code /*error*/) {});
    asio_->io.run_one();
    asio_->timer.cancel();
  }
  asio_->io.poll();
}

void EventLoop::read() {
  const Time now = wall_clock();
  // NOLINTNEXTLINE(modernize-loop-convert): a frame may add a handler
  for (std::size_t i = 0; i < handlers_.size(); ++i) {
    FrameHandler& handler = *handlers_[i];
    if (!handler.amqp || !handler.is_listening()) continue;
    try {
      read_frames(handler);
      if (handler.amqp) handler.amqp->keep_time(now);
    } catch (const ConnectionLost& loss) {
      handler.amqp.reset();
      handler.lost(loss);
    }
  }
}

void EventLoop::await(const std::function<bool()>& is_done, Duration timeout,
                      std::string_view what) {
  const Time deadline = wall_clock() + timeout;
  for (flush(); !is_done(); flush()) {
    if (wall_clock() > deadline) {
      throw std::runtime_error(
          fmt::format("the broker took over {} (--timeout) to {}", duration_text(timeout), what));
    }
    wait(kMillisecond);
    read();
  }
}

void FrameHandler::begin_connecting(const BrokerAddress& address, Duration heartbeat,
                                    std::string name) {
  amqp = std::make_unique<AmqpConnection>(loop_.asio_->io, address, heartbeat, std::move(name));
}

// A connection has timeouts of its own.
void FrameHandler::await_connection() {
  loop_.await([&] { return !amqp || amqp->is_open(); }, kNever, "connect");
}

}  // namespace brokersim::live
