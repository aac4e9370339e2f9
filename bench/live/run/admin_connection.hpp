#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "bench/live/amqp/event_loop.hpp"
#include "bench/live/run/topology_plan.hpp"

namespace brokersim::live {

/// The connection that declares, counts and deletes for the run. It never publishes, so the
/// broker never blocks it, and its heartbeat finds a silent broker whatever the clients' are.
class AdminConnection final : public FrameHandler {
 public:
  AdminConnection(const BrokerAddress& address, EventLoop& loop, const std::string& name);

  // These wait for the broker.
  void declare(const std::vector<Declaration>& declarations);
  void delete_all(const TopologyPlan& plan);
  void finish_requests();

  // These do not.
  /// A queue that does not exist counts as empty.
  void count(const std::string& queue, std::function<void(std::uint32_t ready)> answer);
  /// Goes ahead of other requests. It is no error if the queue does not exist.
  void do_at_once(Method method, std::string what);
  [[nodiscard]] bool is_idle() const { return requests_.empty() && !is_waiting_; }

 private:
  struct Request {
    Method method;
    /// "declare the queue work".
    std::string what;
    /// A refusal that is no error. `done` then gets null.
    std::optional<engine::ReplyCode> harmless_code;
    std::function<void(const wire::Frame* answer)> done;
  };

  void on_frame(const wire::Frame& frame) override;
  void lost(const ConnectionLost& loss) override { throw loss; }
  void start_next();

  const BrokerAddress& address_;
  std::deque<Request> requests_;
  Request current_;
  bool is_waiting_ = false;
  bool has_channel_ = false;
  std::uint64_t answers_ = 0;
};

}  // namespace brokersim::live
