// Adds an exchange type to the engine, and routes telephone calls by their country code.

#include <brokersim/engine.hpp>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

using namespace brokersim::engine;

/// A message follows each binding whose key begins its routing key.
class PrefixExchange final : public ExchangeType {
 public:
  void add(const Binding& binding) override { bindings_.push_back(&binding); }
  void remove(const Binding& binding) override { std::erase(bindings_, &binding); }

  void match(const Routable& message, std::vector<const Binding*>& matched) const override {
    for (const Binding* binding : bindings_) {
      for (const std::string_view key : message.keys) {
        if (key.starts_with(binding->routing_key)) matched.push_back(binding);
      }
    }
  }

  /// This lets the broker cache its routes.
  [[nodiscard]] Reads reads() const override { return Reads::keys; }

 private:
  std::vector<const Binding*> bindings_;
};

class Printer final : public Outbox {
 public:
  void deliver(const Delivery& delivery) override {
    std::cout << broker->name_of(delivery.routing_key) << " -> " << broker->name_of(delivery.queue)
              << '\n';
  }

  void give_back(ChannelId /*channel*/, const Message& message) override {
    std::cout << broker->name_of(message.routing_key) << " is returned\n";
  }

  const Broker* broker = nullptr;
};

void require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.refusal().text);
}

}  // namespace

int main() {
  BrokerSettings settings;
  settings.exchange_types.add<PrefixExchange>("x-prefix");
  Printer printer;
  Observer unobserved;
  Broker broker(printer, unobserved, settings);
  printer.broker = &broker;

  const VhostId vhost = broker.vhost("/");
  const ChannelId channel = broker.open_channel(broker.open_connection(vhost).value()).value();
  require(broker.declare_exchange(channel, {.name = "calls", .type = "x-prefix"}));
  for (const auto& [queue, prefix] : {std::pair{"britain", "+44"}, {"japan", "+81"}}) {
    require(broker.declare_queue(channel, {.name = queue, .durable = true}));
    require(broker.bind(channel, {.source = "calls", .destination = queue, .routing_key = prefix}));
    require(broker.consume(channel, {.queue = queue, .no_ack = true}));
  }
  for (const char* number : {"+81 3", "+44 20", "+1 212"}) {
    require(broker.publish(channel, {.exchange = broker.exchange_id(vhost, "calls"),
                                     .routing_key = broker.intern(number),
                                     .mandatory = true}));
  }
}
