#include "sim/script/client.hpp"

#include <algorithm>

#include "engine/core/overloaded.hpp"

namespace brokersim::script {

Client::Connection& Client::connection_of(const Step& step) {
  const engine::VhostId vhost = broker().vhost(step.vhost.value_or("/"));
  return connections_.try_emplace(step.connection, *this, step.connection, vhost).first->second;
}

ClientChannel& Client::channel_of(const Step& step) {
  Connection& connection = connection_of(step);
  if (!std::exchange(connection.is_open, true)) {
    send(connection, 0, engine::OpenConnection{connection.vhost});
  }
  if (connection.channels.try_emplace(step.channel).second) {
    send(connection, step.channel, engine::OpenChannel{});
  }
  return connection.channels.at(step.channel);
}

void Client::send(Connection& connection, engine::ChannelNumber channel,
                  const engine::Method& method) {
  asking_ = {&connection, channel};
  answer_ = engine::Done{};
  refusal_.reset();
  connection.endpoint.send(testbed_.now(), channel, method);
  testbed_.settle();
}

engine::Result<engine::Reply> Client::call(const Step& step, const engine::Method& method) {
  channel_of(step);
  Connection& connection = connection_of(step);
  send(connection, step.channel, method);
  if (std::holds_alternative<engine::CloseChannel>(method)) connection.channels.erase(step.channel);
  if (refusal_) return *refusal_;
  return answer_;
}

void Client::close_connection(const Step& step) {
  Connection& connection = connection_of(step);
  if (std::exchange(connection.is_open, false)) send(connection, 0, engine::CloseConnection{});
  connection.channels.clear();
}

engine::Body Client::keep(std::string body) {
  bodies_.push_back(std::move(body));
  return static_cast<engine::Body>(bodies_.size() - 1);
}

void Client::deliver(ClientChannel& channel, const engine::Delivery& delivery) {
  ClientChannel::Received received{.tag = delivery.tag};
  received.message = {{"body", bodies_[index_of(delivery.body)]},
                      {"delivery_tag", delivery.tag},
                      {"redelivered", delivery.redelivered}};
  describe_message(broker().inspect(delivery), broker(), received.message);
  if (delivery.consumer == kNone<engine::ConsumerId>) {
    fetched_ = std::move(received);
    return;
  }
  received.consumer_tag = broker().name_of(delivery.consumer);
  received.consumer = delivery.consumer;
  channel.received.push_back(std::move(received));
}

void Client::hear(Connection& connection, engine::ChannelNumber number,
                  const engine::Reply& reply) {
  const auto channel = [&]() -> ClientChannel& { return connection.channels.at(number); };
  std::visit(
      Overloaded{
          [&](const engine::Confirm& confirm) {
            channel().confirms.push_back(
                {{"delivery_tag", confirm.number}, {"ack", confirm.accepted}});
          },
          [&](const engine::Returned& returned) {
            Json entry = {{"body", bodies_[index_of(returned.message.body)]},
                          {"reply_code", 312},
                          {"reply_text", "NO_ROUTE"}};
            describe_message(returned.message, broker(), entry);
            channel().returns.push_back(std::move(entry));
          },
          [&](const engine::ConsumerCancelled& end) {
            channel().cancelled.push_back(names_.show(std::string(broker().name_of(end.consumer))));
          },
          [&](const engine::ChannelClosed& closed) {
            if (asking_ == std::pair(&std::as_const(connection), number)) refusal_ = closed.why;
            closed_[{connection.name, number}] = closed.why.code;
            ended_.emplace_back(&connection, number);
          },
          [&](const engine::ConnectionClosed& closed) {
            if (asking_.first == &connection) refusal_ = closed.why;
            connection.is_open = false;
            ended_.emplace_back(&connection, 0);
          },
          [&](const engine::Subscribed& subscribed) {
            consumer_tag_ = broker().name_of(subscribed.consumer);
            answer_ = subscribed;
          },
          [&](const auto& answer) { answer_ = answer; },
      },
      reply);
}

void Client::add_events(Json& entry) {
  for (const auto& [connection, number] : std::exchange(ended_, {})) {
    number == 0 ? connection->channels.clear() : void(connection->channels.erase(number));
  }
  std::vector<ClientChannel*> channels;
  for (auto& [name, connection] : connections_) {
    for (auto& [number, channel] : connection.channels) channels.push_back(&channel);
  }
  std::map<std::string, Json> deliveries;
  std::vector<std::string> cancelled;
  for (ClientChannel* channel : channels) {
    channel->deal_out(deliveries, names_);
    for (std::string& tag : std::exchange(channel->cancelled, {}))
      cancelled.push_back(std::move(tag));
  }
  for (auto& [tag, messages] : deliveries) entry["deliveries"][tag] = std::move(messages);
  for (ClientChannel* channel : channels) {
    for (const Json& item : std::exchange(channel->returns, {})) entry["returns"].push_back(item);
    for (const Json& item : std::exchange(channel->confirms, {})) entry["confirms"].push_back(item);
  }
  std::ranges::sort(cancelled);
  if (!cancelled.empty()) entry["cancelled"] = cancelled;
  if (entry.contains("error")) closed_.clear();
  for (const auto& [place, code] : std::exchange(closed_, {})) {
    Json closed = {{"connection", place.first}, {"channel", place.second}};
    closed.update(describe_code(code));
    entry["closed"].push_back(std::move(closed));
  }
}

}  // namespace brokersim::script
