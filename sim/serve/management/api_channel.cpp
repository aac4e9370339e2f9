#include "sim/serve/management/api_channel.hpp"

#include <utility>

#include "engine/core/overloaded.hpp"

namespace brokersim::serve::api {

ApiChannel::ApiChannel(const Call& call, const std::string& vhost, std::optional<NodeId> node)
    : broker_(call.services.broker),
      vhost_(broker_.engine().vhost(vhost, engine::Keep::while_used)),
      permit_(std::in_place, call.services.access, broker_.engine(), call.user.name, vhost) {
  if (!node) node = call.services.first_running_node();
  if (!node) throw unavailable("no node is running");
  connection_ = broker_.connect(*this, *node);
  connection_->send(0,
                    engine::OpenConnection{.vhost = vhost_,
                                           .user = call.user.name,
                                           .may_impersonate = call.user.has_tag("impersonator")});
  if (const auto opened = wait_for_answer(); !opened.ok()) throw unavailable(opened.refusal().text);
  run(engine::OpenChannel{});
}

engine::Result<engine::Reply> ApiChannel::call(const engine::Method& method) {
  if (permit_) {
    if (const engine::Status status = permit_->check(method); !status.ok()) return status.refusal();
  }
  connection_->send(kChannel, method);
  return wait_for_answer();
}

engine::Result<ApiChannel::Outcome> ApiChannel::publish(Payload payload) {
  if (const engine::Status status = permit_->check(payload.message); !status.ok()) {
    return status.refusal();
  }
  run(engine::SelectConfirms{});
  if (!connection_->admits_publish()) throw unavailable("an alarm blocks all publishers");
  payload.message.mandatory = true;
  connection_->publish(kChannel, std::move(payload));
  const auto confirm = wait_for_answer();
  if (!confirm.ok()) return confirm.refusal();
  return Outcome{std::get<engine::Confirm>(confirm.value()).accepted, !was_returned_};
}

engine::Result<engine::Reply> ApiChannel::wait_for_answer() {
  if (!broker_.await([&] { return answer_ || refusal_; })) {
    throw unavailable("the cluster has not answered; a node or a majority may be down");
  }
  if (refusal_) return *refusal_;
  return *std::exchange(answer_, std::nullopt);
}

void ApiChannel::deliver(engine::ChannelNumber /*channel*/, const engine::Delivery& delivery,
                         const engine::Message& message,
                         const std::shared_ptr<const Payload>& payload) {
  on_delivery(delivery, message, *payload);
}

void ApiChannel::reply(engine::ChannelNumber /*channel*/, const engine::Reply& reply) {
  std::visit(Overloaded{[&](const engine::ChannelClosed& closed) { refusal_ = closed.why; },
                        [&](const engine::ConnectionClosed& closed) { refusal_ = closed.why; },
                        [&](const engine::Returned& /*returned*/) { was_returned_ = true; },
                        [](const engine::Blocked& /*blocked*/) {},
                        [&](const auto& /*answer*/) { answer_ = reply; }},
             reply);
}

void ApiChannel::reset() {
  refusal_ = {engine::ReplyCode::connection_forced, engine::Closes::connection,
              "the node has died"};
}

}  // namespace brokersim::serve::api
