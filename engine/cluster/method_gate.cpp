#include "engine/cluster/method_gate.hpp"

#include <string>
#include <utility>
#include <vector>

#include "engine/amqp/refusals.hpp"
#include "engine/cluster/session.hpp"

namespace brokersim::engine {
namespace {

/// RabbitMQ asks 2,000 times after a classic queue whose node is down, with 30 ms in between.
constexpr Duration kWaitForHome = 64 * kSecond;
constexpr Duration kWaitForCoordinator = 30 * kSecond;

}  // namespace

MethodGate::MethodGate(Context& context, const QueueClient& client, Responder& responder)
    : context_(context), client_(client), responder_(responder), timer_(context.deadlines, [this] {
        has_timed_out_ = true;
        responder_.wake();
      }) {}

Status MethodGate::consent_to_change() {
  if (proposal_ == 0) {
    proposal_ = context_.peers->propose_change(node(), [this] {
      has_consent_ = true;
      responder_.wake();
    });
  }
  if (has_consent_) return {};
  if (!has_timed_out_) return wait_at_most(context_.peers->change_timeout());
  return refuse(ReplyCode::internal_error, on_wire("the metadata store operation timed out"),
                "the metadata store did not commit a declaration in time");
}

Status MethodGate::reach(QueueId queue, const Resource& resource) {
  const std::string_view name = resource.name;
  const Reach reach = context_.peers->reach(queue, node());
  if (reach == Reach::answers) return {};
  if (reach == Reach::silent) return wait_at_most(kNever);
  if (reach == Reach::no_coordinator) {
    if (!has_timed_out_) return wait_at_most(kWaitForCoordinator);
    return refuse(ReplyCode::internal_error, "the coordinator of stream '{}' has no majority",
                  name);
  }
  if (reach == Reach::awaited && !has_timed_out_) return wait_at_most(kWaitForHome);
  const std::vector<std::string>& nodes = context_.settings.node_names;
  const NodeId home = context_.node_of(queue);
  return refuse(
      ReplyCode::not_found,
      reach == Reach::stopped
          ? on_wire("{} process is stopped by supervisor", resource.in_full())
          : on_wire("home node '{}' of durable {} is down or inaccessible",
                    home < nodes.size() ? nodes[home] : std::to_string(home), resource.in_full()),
      "the home node of queue '{}' is down or out of reach", name);
}

Status MethodGate::catch_up(QueueId queue) {
  Session* session = client_.find_session(queue);
  if (session == nullptr || !session->has_commands_under_way()) return {};
  session->synchronise();
  return responder_.is_waiting() ? wait_at_most(kNever) : Status();
}

Status MethodGate::wait_at_most(Duration timeout) {
  timer_.set_by(context_.now + timeout);
  return Refusal{.closes = Closes::nothing};
}

void MethodGate::reset() {
  has_consent_ = has_timed_out_ = false;
  timer_.cancel();
  if (proposal_ != 0) context_.peers->withdraw_change(std::exchange(proposal_, 0));
}

}  // namespace brokersim::engine
