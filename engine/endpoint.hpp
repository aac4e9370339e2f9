#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "engine/amqp/message.hpp"
#include "engine/amqp/methods.hpp"
#include "engine/amqp/result.hpp"
#include "engine/core/time.hpp"
#include "engine/outbox.hpp"

namespace brokersim::engine {

/// A channel's number on its connection, from 1. The connection's own methods use 0.
using ChannelNumber = std::uint32_t;

/// How a real socket that is full holds back its connection's deliveries. Their messages stay in
/// the queues, for other consumers.
struct Backpressure {
  /// The client may set it at any time, even in the middle of a delivery.
  bool is_on = false;
  /// The client calls it after clearing `is_on`, as it would send(). It is empty unless the
  /// engine has an endpoint for the connection.
  std::function<void(Time)> resume;
};

// What a client sends. The declarations, Subscription and Message (basic.publish) are methods too.

/// Replies repeat `attempt`, so that a client which has opened again can ignore the earlier ones.
struct OpenConnection {
  VhostId vhost{};
  std::uint32_t attempt = 0;
  /// Null for a client that takes whatever it is sent.
  std::shared_ptr<Backpressure> backpressure;
  /// Who has logged in, if not BrokerSettings::user. A `user_id` property must match it.
  std::optional<std::string> user;
  bool may_impersonate = false;
  /// What an operator sees it called. It must outlive the connection.
  std::string_view name;
};
/// The connection closes once its channels have done all that was sent before.
struct CloseConnection {};
struct OpenChannel {
  std::uint32_t attempt = 0;
};
struct CloseChannel {};

struct DeleteExchange {
  std::string name;
  bool if_unused = false;
};
struct Bind {
  Binding binding;
};
struct Unbind {
  Binding binding;
};
struct PurgeQueue {
  std::string name;
};
struct DeleteQueue {
  std::string name;
  bool if_unused = false;
  bool if_empty = false;
};

struct SelectConfirms {};
struct SelectTransactions {};
struct Commit {};
struct Rollback {};

struct SetPrefetch {
  std::uint16_t count = 0;
  bool global = false;
  /// RabbitMQ refuses anything but 0.
  std::uint32_t size_bytes = 0;
};
struct Cancel {
  std::string consumer_tag;
};
struct Get {
  QueueId queue{};
  bool no_ack = false;
  /// It counts if `queue` is kNone.
  std::string name;
};

enum class Verdict : std::uint8_t { ack, requeue, discard };

/// basic.ack, basic.nack or basic.reject.
struct Settle {
  DeliveryTag tag = 0;
  Verdict verdict = Verdict::ack;
  bool multiple = false;
};
struct Recover {
  bool requeue = true;
};

using Method =
    std::variant<Settle, Message, OpenConnection, CloseConnection, OpenChannel, CloseChannel,
                 ExchangeDeclaration, DeleteExchange, Bind, Unbind, QueueDeclaration, PurgeQueue,
                 DeleteQueue, SelectConfirms, SelectTransactions, Commit, Rollback, SetPrefetch,
                 Subscription, Cancel, Get, Recover>;

// Answers. Each method but Message and Settle gets one, in order, unless it is refused.

/// For every method whose answer has no content.
struct Done {};
struct ConnectionOpened {
  std::uint32_t attempt = 0;
  ConnectionId connection = kNone<ConnectionId>;
};
struct ChannelOpened {
  std::uint32_t attempt = 0;
  ChannelId channel = kNone<ChannelId>;
};
/// For PurgeQueue and DeleteQueue.
struct MessageCount {
  std::uint64_t count = 0;
};
/// It precedes the consumer's first delivery.
struct Subscribed {
  ConsumerId consumer{};
  /// Where it begins in a stream, or else -1. A real broker does not say.
  std::int64_t offset = -1;
};
/// It follows the delivery that a Get has brought.
struct Fetched {
  /// Nothing if the queue was empty.
  std::optional<std::uint64_t> messages_left;
};
struct Committed {};

// What the broker says of its own accord.

/// The broker closed or refused the connection. Its channels go without further notice.
struct ConnectionClosed {
  std::uint32_t attempt = 0;
  Refusal why;
  /// The channel whose oldest unanswered method was refused, or else 0.
  ChannelNumber channel = 0;
};
/// Later methods on that number are dropped, up to the next OpenChannel.
struct ChannelClosed {
  /// A call is the oldest method that waits for an answer. If none does, the broker had a reason of
  /// its own.
  enum class Refused : std::uint8_t { call, message, settle };

  Refusal why;
  Refused refused = Refused::call;
};
/// Publishes are numbered from 1 on each channel.
struct Confirm {
  std::uint64_t number = 0;
  bool accepted = false;
};
/// A mandatory message that no queue took. It precedes the message's confirm.
struct Returned {
  Message message;
};
struct ConsumerCancelled {
  ConsumerId consumer{};
};
/// The client should stop publishing, or may go on.
struct Blocked {
  bool is_blocked = false;
};
/// Flow control: whoever reads the client's socket must stop, or may go on. The client is not told.
struct Flow {
  bool is_stopped = false;
};

using Reply = std::variant<Done, ConnectionOpened, ChannelOpened, DeclaredQueue, MessageCount,
                           Subscribed, Fetched, Committed, ConnectionClosed, ChannelClosed, Confirm,
                           Returned, ConsumerCancelled, Blocked, Flow>;

/// A client, as its endpoint sees it. These calls may come in the middle of a command of the
/// broker, so they must not send anything.
class EndpointClient {
 public:
  virtual ~EndpointClient() = default;

  virtual void deliver(ChannelNumber channel, const Delivery& delivery) = 0;
  virtual void reply(ChannelNumber channel, const Reply& reply) = 0;
  /// The endpoint has finished with a Message. This comes once for each, even for one that was
  /// refused or lost with its channel, so the client knows when it may free the body.
  virtual void release(ChannelNumber channel, Body body, bool was_routed) = 0;
};

/// Takes the AMQP methods of one connection: the engine, a real broker, or something between the
/// client and either. It may answer before send() returns, or later. It can be opened again.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  virtual void send(Time now, ChannelNumber channel, const Method& method) = 0;
  // These two are quicker than send() where the method is plain and can be finished at once, which
  // for a message means that it was routed and no release() follows. If not, they do nothing.
  virtual bool try_publish(Time /*now*/, ChannelNumber /*channel*/, const Message& /*message*/) {
    return false;
  }
  virtual bool try_ack(Time /*now*/, ChannelNumber /*channel*/, DeliveryTag /*tag*/) {
    return false;
  }
  /// The client has missed its heartbeats, so the broker closes the connection.
  virtual void time_out(Time now) = 0;
};

/// A method that waits for its turn.
struct Request {
  ChannelNumber channel = 0;
  Method method;
};

/// For a method that no channel will see.
inline void discard(EndpointClient& client, ChannelNumber channel, const Method& method) {
  if (const auto* message = std::get_if<Message>(&method)) {
    client.release(channel, message->body, false);
  }
}

}  // namespace brokersim::engine
