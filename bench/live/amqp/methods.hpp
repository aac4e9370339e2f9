#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "bench/live/amqp/library.hpp"
#include "engine/amqp/methods.hpp"

// The library's own calls for these wait for the answer. Here a method is only sent, and its answer
// comes in among the other frames.

namespace brokersim::live {

/// Sends one method, and returns the library's status. It owns what it refers to.
using Method = std::function<int(amqp_connection_state_t, amqp_channel_t)>;

namespace method {

Method close_connection();
Method open_channel();
Method close_channel();
Method channel_closed();

Method declare(engine::ExchangeDeclaration exchange);
Method declare(engine::QueueDeclaration queue);
Method bind(engine::Binding binding);
Method purge_queue(std::string name);
Method delete_queue(std::string name);
Method delete_exchange(std::string name);
/// The broker refuses it if the exchange is the source of a binding.
Method delete_unused_exchange(std::string name);

Method select_confirms();
Method select_transactions();
Method commit();

Method set_prefetch(std::uint16_t count, bool global);
Method consume(engine::Subscription subscription);
Method cancel(std::string consumer_tag);
Method get(std::string queue, bool no_ack);
Method ack(engine::DeliveryTag tag, bool multiple);
Method reject(engine::DeliveryTag tag, bool multiple, bool requeue);

}  // namespace method
}  // namespace brokersim::live
