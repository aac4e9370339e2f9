// Loads a broker on loopback for bench/serve/beside_rabbitmq.py: serve_load PORT LOAD COUNT.
// It prints a line after each tenth of the work, and goes on when it has read one.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bench/live/amqp/event_loop.hpp"

namespace brokersim::live {
namespace {

/// How many publishes may be unconfirmed or unread, and how many queues may wait for deletion.
constexpr std::uint64_t kWindow = 500;
constexpr std::uint32_t kBodyBytes = 100;

/// A connection with one channel. It acks each delivery, and counts what it is told.
class Client final : public FrameHandler {
 public:
  Client(EventLoop& loop, const BrokerAddress& address) : FrameHandler(loop) {
    begin_connecting(address, 0, "serve_load");
    await_connection();
    send(wire::ChannelOpen{});
  }

  void send(const Outgoing& outgoing) { amqp->send(1, outgoing); }

  std::uint64_t confirmed = 0;
  std::uint64_t delivered = 0;
  std::uint64_t subscriptions = 0;
  std::uint64_t deletions = 0;

 private:
  void on_frame(const wire::Frame& frame) override {
    if (const auto delivery = method_in<wire::BasicDeliver>(frame)) {
      ++delivered;
      send(wire::BasicAck{delivery->delivery_tag});
    } else if (const auto confirmation = confirmation_in(frame)) {
      if (!confirmation->accepted) throw std::runtime_error("a message was nacked");
      confirmed = confirmation->last;
    } else if (const auto close = method_in<wire::ChannelClose>(frame)) {
      throw std::runtime_error(std::string(close->reply_text));
    }
    if (method_in<wire::BasicConsumeOk>(frame)) ++subscriptions;
    if (method_in<wire::QueueDeleteOk>(frame)) ++deletions;
  }
  void lost(const ConnectionLost& loss) override { throw loss; }
};

class Load {
 public:
  Load(const std::string& port, std::uint64_t count)
      : address_({.url = "amqp://127.0.0.1:" + port, .timeout = kMinute}), count_(count) {}

  /// From a publisher with confirms to a consumer with acks, through one classic queue.
  void messages(bool are_distinct) {
    Client consumer(loop_, address_);
    consumer.send(wire::QueueDeclare{.exclusive = true});
    consumer.send(wire::QueueBind{.exchange = "amq.topic", .routing_key = "#"});
    consumer.send(wire::BasicQos{.prefetch_count = kWindow});
    consumer.send(wire::BasicConsume{});
    await([&] { return consumer.subscriptions == 1; });
    Client publisher(loop_, address_);
    publisher.send(wire::ConfirmSelect{});
    const auto publish = [&](std::uint64_t number) {
      const std::string name = are_distinct ? fmt::format("name.{}", number) : "name";
      const engine::Table headers = are_distinct ? engine::Table{{name, {name}}} : engine::Table{};
      const std::string reply_to = are_distinct ? "reply." + name : "";
      Publication publication{"amq.topic", name, reply_to, &headers};
      publication.id.fill('a');
      publication.message.size_bytes = kBodyBytes;
      publisher.send(publication);
    };
    repeat(publish, [&] { return std::min(publisher.confirmed, consumer.delivered); });
  }

  /// Each has a binding, a consumer and a message. The broker names every other one.
  void queues() {
    Client client(loop_, address_);
    const auto use_a_queue = [&](std::uint64_t number) {
      const std::string name = fmt::format("name.{}", number);
      const engine::Table arguments{{"x-dead-letter-exchange", {name}},
                                    {"x-dead-letter-routing-key", {name}}};
      client.send(wire::QueueDeclare{.queue = number % 2 == 0 ? std::string_view(name) : "",
                                     .durable = true,
                                     .arguments = arguments});
      client.send(wire::QueueBind{.exchange = "amq.topic", .routing_key = name});
      client.send(wire::BasicConsume{});
      client.send(Publication{"amq.topic", name, "", &arguments});
      client.send(wire::QueueDelete{});
    };
    repeat(use_a_queue, [&] { return client.deletions; });
  }

  /// Each consumes from a queue of its own. Unless they stay, each is dropped when it has begun to.
  void connections(bool stay) {
    std::deque<Client> clients;
    std::uint64_t opened = 0;
    const auto connect = [&](std::uint64_t /*number*/) {
      Client& client = clients.emplace_back(loop_, address_);
      client.send(wire::QueueDeclare{.exclusive = true});
      client.send(wire::BasicConsume{});
      await([&] { return client.subscriptions == 1; });
      ++opened;
      if (!stay) clients.clear();
    };
    repeat(connect, [&] { return opened; });
  }

 private:
  void await(const std::function<bool()>& is_done) { loop_.await(is_done, kMinute, "answer"); }

  void repeat(const std::function<void(std::uint64_t)>& begin,
              const std::function<std::uint64_t()>& finished) {
    std::uint64_t begun = 0;
    for (std::uint64_t tenth = 1; tenth <= 10; ++tenth) {
      for (; begun < count_ * tenth / 10; ++begun) {
        if (begun - finished() >= kWindow) await([&] { return begun - finished() < kWindow; });
        begin(begun);
      }
      await([&] { return finished() == begun; });
      std::cout << begun << '\n' << std::flush;
      std::cin.ignore(1);
    }
  }

  BrokerAddress address_;
  std::uint64_t count_;
  EventLoop loop_;
};

void run(const std::vector<std::string>& arguments) {
  Load load(arguments.at(0), std::stoull(arguments.at(2)));
  const std::string& name = arguments.at(1);
  if (name == "messages" || name == "distinct") return load.messages(name == "distinct");
  if (name == "connections" || name == "visits") return load.connections(name == "connections");
  if (name == "queues") return load.queues();
  throw std::invalid_argument("the loads are messages, distinct, queues, connections and visits");
}

}  // namespace
}  // namespace brokersim::live

int main(int count, char** arguments) {
  try {
    brokersim::live::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << "serve_load: " << error.what() << '\n';
    return 1;
  }
}
