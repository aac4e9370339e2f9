#include "bench/live/run/real_connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace brokersim::live {
namespace {

/// With more than this waiting for the socket, messages wait in their producers.
constexpr std::size_t kMostUnsentBytes = std::size_t{1} << 18U;
constexpr std::size_t kBytesOfHeldBackStep = 256;
/// In a cluster, a client watches for silence by pika's rule, as a simulated one does.
constexpr Duration kSilenceCheckGrace = 5 * kSecond;

}  // namespace

RealConnection::RealConnection(RunContext& context, Connection& client, const ClientSpec& spec,
                               std::uint32_t attempt, const std::vector<NodeId>& nodes)
    : FrameHandler(context.loop),
      context_(context),
      client_(client),
      spec_(spec),
      attempt_(attempt),
      nodes_(nodes.rbegin(), nodes.rend()),
      last_listened_(context.services.now()) {
  connect();
}

void RealConnection::connect() {
  const std::string name = fmt::format("{} {}", context_.plan.names().prefix(),
                                       spec_.connection.empty() ? spec_.id : spec_.connection);
  if (!context_.is_cluster()) return begin_connecting(context_.address, spec_.heartbeat, name);
  if (nodes_.empty()) return;
  begin_connecting(context_.nodes[nodes_.back()], spec_.heartbeat, name);
  nodes_.pop_back();
  amqp->expect_faults();
}

void RealConnection::update() {
  const Time now = context_.services.now();
  if (is_connecting_) {
    last_listened_ = now;
    if (!context_.services.scheduler.has_started()) await_connection();
    if (!amqp || amqp->is_open()) finish_connecting();
    return;
  }
  if (spec_.heartbeat > 0 && now - last_listened_ > spec_.heartbeat) last_long_silence_ = now;
  if (is_listening()) last_listened_ = now;
  if (amqp && is_listening()) keep_heartbeat();
  if (is_backed_up_ || (amqp && amqp->is_blocked())) hold_back_or_release();
}

void RealConnection::keep_heartbeat() {
  const Time now = context_.services.now();
  if (now >= next_heartbeat_) {
    next_heartbeat_ = now + spec_.heartbeat / 2;
    amqp->send_heartbeat();
  }
  if (now < next_silence_check_) return;
  const Duration period = spec_.heartbeat + kSilenceCheckGrace;
  next_silence_check_ = now + period;
  if (amqp->silence() < period) return;
  amqp.reset();
  cut_off("its node fell silent");
}

void RealConnection::finish_connecting() {
  is_connecting_ = false;
  if (!amqp) return cut_off("none of its nodes took it");
  if (context_.is_cluster() && spec_.heartbeat > 0) {
    next_heartbeat_ = context_.services.now();
    next_silence_check_ = next_heartbeat_ + spec_.heartbeat + kSilenceCheckGrace;
  }
  is_wanted_ ? client_.reply(0, engine::ConnectionOpened{attempt_}) : close_if_done();
}

bool RealConnection::is_listening() const {
  return is_connecting_ || !is_wanted_ || !client_.is_silent() ||
         !context_.services.scheduler.has_started();
}

void RealConnection::perform(engine::ChannelNumber channel, const engine::Method& method) {
  const auto serving = std::ranges::find_if(
      channels_, [&](const auto& entry) { return entry.second.serves(channel); });
  if (serving != channels_.end()) {
    const auto* queue = std::get_if<engine::QueueDeclaration>(&method);
    if (queue != nullptr && queue->exclusive && !queue->name.empty()) {
      exclusive_queues_.insert(queue->name);
    }
    serving->second.perform(method);
    if (!is_backed_up_) hold_back_or_release();
  } else if (const auto* opening = std::get_if<engine::OpenChannel>(&method);
             opening != nullptr && amqp && !is_connecting_) {
    open_channel(channel, *opening);
  } else {
    engine::discard(client_, channel, method);
  }
  if (context_.services.scheduler.has_started()) return;
  const auto is_settled = [&] {
    return std::ranges::all_of(channels_,
                               [](const auto& entry) { return entry.second.is_settled(); });
  };
  loop_.await(is_settled, context_.address.target.timeout, "set up " + client_.subject());
}

void RealConnection::open_channel(engine::ChannelNumber channel,
                                  const engine::OpenChannel& opening) {
  std::uint16_t number = 1;
  while (channels_.contains(number)) ++number;
  if (number > amqp->most_channels()) {
    throw std::runtime_error(fmt::format("the broker allows only {} channels on the connection {}",
                                         amqp->most_channels(), spec_.connection));
  }
  channels_.try_emplace(number, context_, *amqp, number,
                        RealChannel::Owner{client_, channel, spec_.vhost}, opening);
}

void RealConnection::hold_back_or_release() {
  if (!amqp || !is_wanted_) return;
  std::size_t waiting = amqp->unsent_bytes();
  for (const auto& [number, channel] : channels_)
    waiting += channel.held_back() * kBytesOfHeldBackStep;
  const bool is_backed_up =
      amqp->is_blocked() || waiting > (is_backed_up_ ? kMostUnsentBytes / 2 : kMostUnsentBytes);
  if (std::exchange(is_backed_up_, is_backed_up) != is_backed_up)
    client_.reply(0, engine::Blocked{is_backed_up});
}

void RealConnection::hang_up() {
  if (!std::exchange(is_wanted_, false)) return;
  for (auto& [number, channel] : channels_) channel.close();
  forget_exclusive_queues();
  close_if_done();
}

void RealConnection::close_if_done() {
  if (is_wanted_ || !amqp || is_connecting_ || !channels_.empty() ||
      std::exchange(is_closing_, true))
    return;
  amqp->send(0, wire::ConnectionClose{kReplySuccess});
}

void RealConnection::forget_exclusive_queues() {
  if (context_.is_over) return;
  engine::Broker& ids = context_.services.names;
  for (const std::string& name : std::exchange(exclusive_queues_, {})) {
    context_.routes.remove(ids.queue_id(ids.vhost(spec_.vhost), name));
  }
}

void RealConnection::on_frame(const wire::Frame& frame) {
  if (frame.channel == 0) {
    if (method_in<wire::ConnectionCloseOk>(frame)) amqp.reset();
    return;
  }
  const auto found = channels_.find(frame.channel);
  if (found == channels_.end()) return;
  found->second.on_frame(frame);
  if (!found->second.is_closed()) return;
  channels_.erase(found);
  close_if_done();
}

void RealConnection::lost(const ConnectionLost& loss) {
  if (context_.is_cluster()) return is_connecting_ ? connect() : cut_off(loss.what());
  if (is_connecting_) throw loss;
  // A client that the scenario silences is meant to be cut off. Any other loss spoils the run.
  const Time silent_since = context_.services.now() - context_.address.target.timeout;
  if (last_long_silence_ < silent_since && !is_closing_) throw loss;
  cut_off("it missed its heartbeats");
}

void RealConnection::cut_off(const std::string& why) {
  for (auto& [number, channel] : channels_) channel.abandon();
  channels_.clear();
  forget_exclusive_queues();
  if (!std::exchange(is_wanted_, false)) return;
  client_.reply(
      0, engine::ConnectionClosed{
             attempt_, {engine::ReplyCode::connection_forced, engine::Closes::connection, why}});
}

}  // namespace brokersim::live
