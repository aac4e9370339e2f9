#include "bench/live/amqp/methods.hpp"

namespace brokersim::live {

std::optional<Confirmation> confirmation_in(const wire::Frame& frame) {
  const auto of = [](const auto& fields, bool accepted) {
    return Confirmation{fields.multiple ? 0 : fields.delivery_tag, fields.delivery_tag, accepted};
  };
  if (const auto ack = method_in<wire::BasicAck>(frame)) return of(*ack, true);
  if (const auto nack = method_in<wire::BasicNack>(frame)) return of(*nack, false);
  return std::nullopt;
}

std::string_view find_text(const engine::Table& table, std::string_view key) {
  const auto* text = engine::find_as<std::string>(table, key);
  return text != nullptr ? std::string_view(*text) : "";
}

namespace method {

Method declare(const engine::ExchangeDeclaration& exchange) {
  return wire::ExchangeDeclare{.exchange = exchange.name,
                               .type = exchange.type,
                               .passive = exchange.passive,
                               .durable = exchange.durable,
                               .auto_delete = exchange.auto_delete,
                               .internal = exchange.internal,
                               .arguments = exchange.arguments};
}

Method declare(const engine::QueueDeclaration& queue) {
  return wire::QueueDeclare{.queue = queue.name,
                            .passive = queue.passive,
                            .durable = queue.durable,
                            .exclusive = queue.exclusive,
                            .auto_delete = queue.auto_delete,
                            .arguments = queue.arguments};
}

Method bind(const engine::Binding& binding) {
  const auto& [source, destination, type, key, arguments] = binding;
  if (type == engine::DestinationType::queue) {
    return wire::QueueBind{destination, source, key, false, arguments};
  }
  return wire::ExchangeBind{destination, source, key, false, arguments};
}

Method consume(const engine::Subscription& subscription) {
  return wire::BasicConsume{.queue = subscription.queue,
                            .consumer_tag = subscription.consumer_tag,
                            .no_ack = subscription.no_ack,
                            .exclusive = subscription.exclusive,
                            .arguments = subscription.arguments};
}

Method reject(engine::DeliveryTag tag, bool multiple, bool requeue) {
  if (multiple) return wire::BasicNack{tag, true, requeue};
  return wire::BasicReject{tag, requeue};
}

}  // namespace method
}  // namespace brokersim::live
