#include "bench/live/amqp/poller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "sim/input/quantities.hpp"

namespace brokersim::live {
namespace {

/// The library sends and checks heartbeats only when asked for a frame, so even a quiet connection
/// is asked this often.
constexpr Duration kHeartbeatPollInterval = 100 * kMillisecond;
/// So that one busy connection does not starve the others.
constexpr int kMostFramesInTurn = 768;

template <typename Step>
void on_connection(FrameHandler& handler, const Step& step) {
  try {
    if (handler.amqp) step();
  } catch (const ConnectionLost& loss) {
    handler.amqp.reset();
    handler.lost(loss);
  }
}

void read_frames(FrameHandler& handler) {
  for (int frames = 0; frames < kMostFramesInTurn; ++frames) {
    const std::optional<amqp_frame_t> frame = handler.amqp->receive();
    if (!frame) return;
    handler.on_frame(*frame);
    if (!handler.amqp || !handler.amqp->has_buffered_input()) return;
  }
}

}  // namespace

Time wall_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Poller::flush() {
  for (FrameHandler* handler : handlers_) on_connection(*handler, [&] { handler->amqp->flush(); });
}

void Poller::wait(Duration longest) {
  sockets_.clear();
  for (const FrameHandler* handler : handlers_) {
    const bool reads = handler->amqp && handler->is_listening();
    sockets_.push_back(handler->amqp ? handler->amqp->interest(reads) : pollfd{-1, 0, 0});
    if (reads && handler->amqp->has_buffered_input()) longest = 0;
  }
  const timespec timeout{0, std::clamp<Duration>(longest, 0, kHeartbeatPollInterval)};
  ppoll(sockets_.data(), sockets_.size(), &timeout, nullptr);
}

void Poller::read() {
  const Time now = wall_clock();
  const bool is_heartbeat_due = now >= next_heartbeat_poll_;
  if (is_heartbeat_due) next_heartbeat_poll_ = now + kHeartbeatPollInterval;
  for (std::size_t i = 0; i < handlers_.size(); ++i) {
    FrameHandler& handler = *handlers_[i];
    // If handlers were added or removed since the wait, this may be another handler's socket. That
    // costs one needless read, or delays one until the next turn.
    const bool is_ready = i < sockets_.size() && (sockets_[i].revents & ~POLLOUT) != 0;
    on_connection(handler, [&] {
      const bool has_reason = is_ready || is_heartbeat_due || handler.amqp->has_buffered_input();
      if (has_reason && handler.is_listening()) read_frames(handler);
    });
  }
}

void Poller::await(const std::function<bool()>& is_done, Duration timeout, std::string_view what) {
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

}  // namespace brokersim::live
