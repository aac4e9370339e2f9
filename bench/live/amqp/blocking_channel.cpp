#include "bench/live/amqp/blocking_channel.hpp"

#include <iterator>
#include <utility>

namespace brokersim::live {
namespace {

constexpr std::uint16_t kBlockingChannel = 1;
constexpr std::size_t kConfirmWindow = 256;

}  // namespace

BlockingChannel::BlockingChannel(const BrokerAddress& address, EventLoop& loop,
                                 const std::string& name, Duration heartbeat)
    : FrameHandler(loop), timeout_(address.target.timeout) {
  begin_connecting(address, heartbeat, name);
  await_connection();
}

void BlockingChannel::call(const Method& method) {
  open_if_closed();
  is_answered_ = false;
  amqp->send(kBlockingChannel, method);
  await([&] { return is_answered_; });
}

std::optional<std::uint32_t> BlockingChannel::count(const std::string& queue) {
  try {
    call(method::declare(engine::QueueDeclaration{.name = queue, .passive = true}));
    return ready_;
  } catch (const ChannelRefusal& refusal) {
    if (refusal.code != engine::ReplyCode::not_found) throw;
    return std::nullopt;
  }
}

std::uint64_t BlockingChannel::publish(const std::string& queue, std::uint64_t messages,
                                       std::uint32_t size_bytes) {
  static const engine::Table no_headers;
  open_if_closed();
  Publication publication{.routing_key = queue, .headers = &no_headers};
  publication.id.fill('a');
  publication.message.size_bytes = size_bytes;
  nacked_ = 0;
  for (std::uint64_t sent = 0; sent < messages; ++sent) {
    if (unconfirmed_.size() == kConfirmWindow) {
      await([&] { return unconfirmed_.size() < kConfirmWindow; });
    }
    unconfirmed_.insert(++published_);
    amqp->send(kBlockingChannel, publication);
  }
  await([&] { return unconfirmed_.empty(); });
  return nacked_;
}

std::optional<std::string> BlockingChannel::get_and_reject(const std::string& queue, bool requeue) {
  fetched_.reset();
  call(wire::BasicGet{queue});
  if (!fetched_) return std::nullopt;
  amqp->send(kBlockingChannel, method::reject(fetched_->tag, false, requeue));
  return fetched_->routing_key;
}

void BlockingChannel::pause(Duration time) {
  const Time end = wall_clock() + time;
  loop_.await([&] { return wall_clock() >= end; }, time + timeout_, "end a pause");
}

void BlockingChannel::close() {
  amqp->send(0, wire::ConnectionClose{kReplySuccess});
  await([&] { return !amqp; });
}

void BlockingChannel::open_if_closed() {
  if (std::exchange(is_open_, true)) return;
  published_ = 0;
  unconfirmed_.clear();
  call(wire::ChannelOpen{});
  call(wire::ConfirmSelect{});
}

void BlockingChannel::await(const std::function<bool()>& is_done) {
  loop_.await([&] { return refusal_ || is_done(); }, timeout_, "answer");
  if (refusal_) throw *std::exchange(refusal_, std::nullopt);
}

void BlockingChannel::on_frame(const wire::Frame& frame) {
  if (frame.type != wire::FrameType::method) return;
  if (method_in<wire::ConnectionCloseOk>(frame)) return amqp.reset();
  if (const auto confirmation = confirmation_in(frame)) return on_confirm(*confirmation);
  if (const auto close = method_in<wire::ChannelClose>(frame)) {
    refusal_.emplace(engine::ReplyCode{close->reply_code}, std::string(close->reply_text));
    is_open_ = false;
    return amqp->send(kBlockingChannel, wire::ChannelCloseOk{});
  }
  if (const auto queue = method_in<wire::QueueDeclareOk>(frame)) ready_ = queue->message_count;
  if (const auto message = method_in<wire::BasicGetOk>(frame)) {
    fetched_ = {message->delivery_tag, std::string(message->routing_key)};
  }
  is_answered_ = true;
}

void BlockingChannel::on_confirm(const Confirmation& confirmation) {
  const auto first = unconfirmed_.lower_bound(confirmation.first);
  const auto end = unconfirmed_.upper_bound(confirmation.last);
  if (!confirmation.accepted) nacked_ += static_cast<std::uint64_t>(std::distance(first, end));
  unconfirmed_.erase(first, end);
}

}  // namespace brokersim::live
