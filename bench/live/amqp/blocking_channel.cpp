#include "bench/live/amqp/blocking_channel.hpp"

#include <iterator>
#include <memory>
#include <utility>

namespace brokersim::live {
namespace {

constexpr amqp_channel_t kBlockingChannel = 1;
constexpr std::size_t kConfirmWindow = 256;

}  // namespace

BlockingChannel::BlockingChannel(const BrokerAddress& address, Poller& poller,
                                 const std::string& name, Duration heartbeat)
    : poller_(poller), timeout_(address.target.timeout) {
  amqp = std::make_unique<AmqpConnection>(address, heartbeat, name);
  poller.add(*this);
}

BlockingChannel::~BlockingChannel() { poller_.remove(*this); }

void BlockingChannel::call(Method method) {
  open_if_closed();
  is_answered_ = false;
  amqp->send(kBlockingChannel, std::move(method));
  await([&] { return is_answered_; });
}

std::optional<std::uint32_t> BlockingChannel::count(const std::string& queue) {
  try {
    call(method::declare(engine::QueueDeclaration{.name = queue, .passive = true}));
    return ready_;
  } catch (const ChannelRefusal& refusal) {
    if (refusal.code != AMQP_NOT_FOUND) throw;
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
  call(method::get(queue, false));
  if (!fetched_) return std::nullopt;
  amqp->send(kBlockingChannel, method::reject(fetched_->tag, false, requeue));
  return fetched_->routing_key;
}

void BlockingChannel::pause(Duration time) {
  const Time end = wall_clock() + time;
  poller_.await([&] { return wall_clock() >= end; }, time + timeout_, "end a pause");
}

void BlockingChannel::close() {
  amqp->send(0, method::close_connection());
  await([&] { return !amqp; });
}

void BlockingChannel::open_if_closed() {
  if (std::exchange(is_open_, true)) return;
  published_ = 0;
  unconfirmed_.clear();
  call(method::open_channel());
  call(method::select_confirms());
}

void BlockingChannel::await(const std::function<bool()>& is_done) {
  poller_.await([&] { return refusal_ || is_done(); }, timeout_, "answer");
  if (refusal_) throw *std::exchange(refusal_, std::nullopt);
}

void BlockingChannel::on_frame(const amqp_frame_t& frame) {
  if (frame.frame_type != AMQP_FRAME_METHOD) return;
  const amqp_method_t& answer = frame.payload.method;
  switch (answer.id) {
    case AMQP_CONNECTION_CLOSE_OK_METHOD: return amqp.reset();
    case AMQP_BASIC_ACK_METHOD: {
      const auto& fields = fields_of<amqp_basic_ack_t>(answer);
      return on_confirm(fields.delivery_tag, fields.multiple != 0, true);
    }
    case AMQP_BASIC_NACK_METHOD: {
      const auto& fields = fields_of<amqp_basic_nack_t>(answer);
      return on_confirm(fields.delivery_tag, fields.multiple != 0, false);
    }
    case AMQP_CHANNEL_CLOSE_METHOD: {
      const auto& fields = fields_of<amqp_channel_close_t>(answer);
      refusal_.emplace(fields.reply_code, std::string(text_of(fields.reply_text)));
      is_open_ = false;
      return amqp->send(kBlockingChannel, method::channel_closed());
    }
    case AMQP_QUEUE_DECLARE_OK_METHOD:
      ready_ = fields_of<amqp_queue_declare_ok_t>(answer).message_count;
      break;
    case AMQP_BASIC_GET_OK_METHOD: {
      const auto& fields = fields_of<amqp_basic_get_ok_t>(answer);
      fetched_ = {fields.delivery_tag, std::string(text_of(fields.routing_key))};
      break;
    }
    default: break;
  }
  is_answered_ = true;
}

void BlockingChannel::on_confirm(std::uint64_t number, bool multiple, bool accepted) {
  const auto first = unconfirmed_.lower_bound(multiple ? 0 : number);
  const auto end = unconfirmed_.upper_bound(number);
  if (!accepted) nacked_ += static_cast<std::uint64_t>(std::distance(first, end));
  unconfirmed_.erase(first, end);
}

}  // namespace brokersim::live
