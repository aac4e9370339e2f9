#include "bench/live/run/admin_connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/terminal/interruption.hpp"

namespace brokersim::live {
namespace {

constexpr std::uint16_t kAdminChannel = 1;

}  // namespace

AdminConnection::AdminConnection(const BrokerAddress& address, EventLoop& loop,
                                 const std::string& name)
    : FrameHandler(loop), address_(address) {
  // A connection gives up after two intervals.
  begin_connecting(address, std::max(kSecond, address.target.timeout / 2), name);
  await_connection();
}

void AdminConnection::declare(const std::vector<Declaration>& declarations) {
  for (const Declaration& declaration : declarations) {
    Interruption::throw_if_asked();
    requests_.push_back({declaration.method, "declare " + declaration.subject});
    finish_requests();
  }
}

void AdminConnection::delete_all(const TopologyPlan& plan) {
  // Deleting needs the same permission as declaring, so a refusal means that nothing was declared.
  for (const std::string& name : plan.queues()) {
    requests_.push_back(
        {wire::QueueDelete{name}, "delete the queue " + name, engine::ReplyCode::access_refused});
  }
  for (const std::string& name : plan.exchanges()) {
    requests_.push_back({wire::ExchangeDelete{name}, "delete the exchange " + name,
                         engine::ReplyCode::access_refused});
  }
  finish_requests();
  amqp->send(0, wire::ConnectionClose{kReplySuccess});
  loop_.await([&] { return !amqp; }, address_.target.timeout, "close a connection");
}

void AdminConnection::finish_requests() {
  for (start_next(); !is_idle();) {
    const std::uint64_t before = answers_;
    loop_.await([&] { return answers_ > before; }, address_.target.timeout,
                std::string(current_.what));
  }
}

void AdminConnection::count(const std::string& queue, std::function<void(std::uint32_t)> answer) {
  requests_.push_back(
      {method::declare(engine::QueueDeclaration{.name = queue, .passive = true}),
       "count the queue " + queue, engine::ReplyCode::not_found,
       [answer = std::move(answer)](const wire::Frame* reply) {
         answer(reply != nullptr ? wire::decode<wire::QueueDeclareOk>(reply->fields()).message_count
                                 : 0);
       }});
  start_next();
}

void AdminConnection::do_at_once(Method method, std::string what) {
  requests_.push_front({std::move(method), std::move(what), engine::ReplyCode::not_found});
  start_next();
}

void AdminConnection::start_next() {
  if (is_waiting_ || requests_.empty()) return;
  if (!std::exchange(has_channel_, true)) {
    requests_.push_front({wire::ChannelOpen{}, "open a channel"});
  }
  current_ = std::move(requests_.front());
  requests_.pop_front();
  is_waiting_ = true;
  amqp->send(kAdminChannel, current_.method);
}

void AdminConnection::on_frame(const wire::Frame& frame) {
  const wire::Frame* answer = &frame;
  if (method_in<wire::ConnectionCloseOk>(frame)) return amqp.reset();
  if (frame.channel != kAdminChannel) return;
  if (const auto refusal = method_in<wire::ChannelClose>(frame)) {
    if (engine::ReplyCode{refusal->reply_code} != current_.harmless_code) {
      throw std::runtime_error(
          fmt::format("the broker refused to {}: {}", current_.what, refusal->reply_text));
    }
    amqp->send(kAdminChannel, wire::ChannelCloseOk{});
    has_channel_ = false;
    answer = nullptr;
  }
  ++answers_;
  is_waiting_ = false;
  if (current_.done) current_.done(answer);
  start_next();
}

}  // namespace brokersim::live
