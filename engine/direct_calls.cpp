#include "engine/direct_calls.hpp"

#include <utility>

#include "engine/broker_parts.hpp"
#include "engine/core/overloaded.hpp"

namespace brokersim::engine {

Result<ConnectionId> DirectCalls::open_connection(VhostId vhost) {
  auto client = std::make_unique<Client>(parts_);
  if (const auto answer = client->call(0, OpenConnection{vhost}); !answer.ok()) {
    return answer.refusal();
  }
  const ConnectionId id = client->connection.id();
  if (clients_.size() <= index_of(id)) clients_.resize(index_of(id) + 1);
  clients_[index_of(id)] = std::move(client);
  return id;
}

void DirectCalls::close_connection(ConnectionId connection) {
  client_of(connection).call(0, CloseConnection{});
}

Result<ChannelId> DirectCalls::open_channel(ConnectionId connection) {
  Client& client = client_of(connection);
  ChannelNumber number = 1;
  while (client.connection.channel(number) != nullptr) ++number;
  const Result<Reply> answer = client.call(number, OpenChannel{});
  if (!answer.ok()) return answer.refusal();
  return std::get<ChannelOpened>(answer.value()).channel;
}

Result<Reply> DirectCalls::call(ChannelId channel, const Method& method) {
  const Channel* open = parts_.connections.find(channel);
  invariant(open != nullptr, "a closed channel is not used");
  return client_of(open->caller().connection).call(open->responder().number(), method);
}

DirectCalls::Client& DirectCalls::client_of(ConnectionId connection) {
  Client* client =
      index_of(connection) < clients_.size() ? clients_[index_of(connection)].get() : nullptr;
  invariant(client != nullptr && client->connection.id() == connection,
            "a closed connection is not used");
  return *client;
}

DirectCalls::Client::Client(BrokerParts& parts)
    : connection(parts, *this, 0), context_(parts.context) {}

Result<Reply> DirectCalls::Client::call(ChannelNumber number, const Method& method) {
  asking_ = number;
  answer_ = Done{};
  refusal_.reset();
  connection.send(context_.now, number, method);
  if (refusal_) return std::move(*refusal_);
  return std::move(answer_);
}

void DirectCalls::Client::reply(ChannelNumber number, const Reply& reply) {
  Outbox& outbox = context_.outbox;
  const auto channel = [&] { return connection.channel(number)->id(); };
  std::visit(
      Overloaded{
          [&](const Confirm& confirm) {
            outbox.confirm(channel(), confirm.number, confirm.accepted);
          },
          [&](const Returned& returned) { outbox.give_back(channel(), returned.message); },
          [&](const ConsumerCancelled& end) { outbox.consumer_cancelled(channel(), end.consumer); },
          [&](const ChannelClosed& closed) {
            if (number == asking_) refusal_ = closed.why;
            outbox.channel_closed(channel(), closed.why);
          },
          [&](const ConnectionClosed& closed) {
            refusal_ = closed.why;
            const bool was_open = connection.id() != kNone<ConnectionId>;
            if (was_open) outbox.connection_closed(connection.id(), closed.why);
          },
          [&](const auto& answer) { answer_ = answer; },
      },
      reply);
}

}  // namespace brokersim::engine
