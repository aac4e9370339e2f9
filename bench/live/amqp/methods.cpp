#include "bench/live/amqp/methods.hpp"

#include <utility>

#include "bench/live/amqp/fields.hpp"

namespace brokersim::live::method {
namespace {

amqp_boolean_t flag(bool value) { return value ? 1 : 0; }

/// For fields that point to nothing.
template <typename Fields>
Method plain(amqp_method_number_t number, Fields fields) {
  return [number, fields](amqp_connection_state_t state, amqp_channel_t channel) mutable {
    return amqp_send_method(state, channel, number, &fields);
  };
}

/// `fill` makes the fields from the subject and its `arguments`, when it is time to send.
template <typename Subject, typename Fill>
Method with_arguments(amqp_method_number_t number, Subject subject, Fill fill) {
  return [=, subject = std::move(subject)](amqp_connection_state_t state, amqp_channel_t channel) {
    const TableView arguments(subject.arguments);
    auto fields = fill(subject);
    fields.arguments = arguments.get();
    return amqp_send_method(state, channel, number, &fields);
  };
}

/// For fields of which only one is text.
template <typename Fields>
Method naming(amqp_method_number_t number, amqp_bytes_t Fields::* member, std::string name,
              Fields fields = {}) {
  return
      [=, name = std::move(name)](amqp_connection_state_t state, amqp_channel_t channel) mutable {
        fields.*member = bytes_of(name);
        return amqp_send_method(state, channel, number, &fields);
      };
}

}  // namespace

Method close_connection() {
  return plain(AMQP_CONNECTION_CLOSE_METHOD, amqp_connection_close_t{AMQP_REPLY_SUCCESS});
}

Method open_channel() { return plain(AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{}); }

Method close_channel() {
  return plain(AMQP_CHANNEL_CLOSE_METHOD, amqp_channel_close_t{AMQP_REPLY_SUCCESS});
}

Method channel_closed() { return plain(AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{}); }

Method declare(engine::ExchangeDeclaration exchange) {
  return with_arguments(AMQP_EXCHANGE_DECLARE_METHOD, std::move(exchange), [](const auto& given) {
    return amqp_exchange_declare_t{.exchange = bytes_of(given.name),
                                   .type = bytes_of(given.type),
                                   .passive = flag(given.passive),
                                   .durable = flag(given.durable),
                                   .auto_delete = flag(given.auto_delete),
                                   .internal = flag(given.internal)};
  });
}

Method declare(engine::QueueDeclaration queue) {
  return with_arguments(AMQP_QUEUE_DECLARE_METHOD, std::move(queue), [](const auto& given) {
    return amqp_queue_declare_t{.queue = bytes_of(given.name),
                                .passive = flag(given.passive),
                                .durable = flag(given.durable),
                                .exclusive = flag(given.exclusive),
                                .auto_delete = flag(given.auto_delete)};
  });
}

Method bind(engine::Binding binding) {
  if (binding.destination_type == engine::DestinationType::queue) {
    return with_arguments(AMQP_QUEUE_BIND_METHOD, std::move(binding), [](const auto& given) {
      return amqp_queue_bind_t{.queue = bytes_of(given.destination),
                               .exchange = bytes_of(given.source),
                               .routing_key = bytes_of(given.routing_key)};
    });
  }
  return with_arguments(AMQP_EXCHANGE_BIND_METHOD, std::move(binding), [](const auto& given) {
    return amqp_exchange_bind_t{.destination = bytes_of(given.destination),
                                .source = bytes_of(given.source),
                                .routing_key = bytes_of(given.routing_key)};
  });
}

Method purge_queue(std::string name) {
  return naming(AMQP_QUEUE_PURGE_METHOD, &amqp_queue_purge_t::queue, std::move(name));
}

Method delete_queue(std::string name) {
  return naming(AMQP_QUEUE_DELETE_METHOD, &amqp_queue_delete_t::queue, std::move(name));
}

Method delete_exchange(std::string name) {
  return naming(AMQP_EXCHANGE_DELETE_METHOD, &amqp_exchange_delete_t::exchange, std::move(name));
}

Method delete_unused_exchange(std::string name) {
  return naming(AMQP_EXCHANGE_DELETE_METHOD, &amqp_exchange_delete_t::exchange, std::move(name),
                {.if_unused = 1});
}

Method select_confirms() { return plain(AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{}); }

Method select_transactions() { return plain(AMQP_TX_SELECT_METHOD, amqp_tx_select_t{}); }

Method commit() { return plain(AMQP_TX_COMMIT_METHOD, amqp_tx_commit_t{}); }

Method set_prefetch(std::uint16_t count, bool global) {
  return plain(AMQP_BASIC_QOS_METHOD,
               amqp_basic_qos_t{.prefetch_count = count, .global = flag(global)});
}

Method consume(engine::Subscription subscription) {
  return with_arguments(AMQP_BASIC_CONSUME_METHOD, std::move(subscription), [](const auto& given) {
    return amqp_basic_consume_t{.queue = bytes_of(given.queue),
                                .consumer_tag = bytes_of(given.consumer_tag),
                                .no_ack = flag(given.no_ack),
                                .exclusive = flag(given.exclusive)};
  });
}

Method cancel(std::string consumer_tag) {
  return naming(AMQP_BASIC_CANCEL_METHOD, &amqp_basic_cancel_t::consumer_tag,
                std::move(consumer_tag), {});
}

Method get(std::string queue, bool no_ack) {
  return naming(AMQP_BASIC_GET_METHOD, &amqp_basic_get_t::queue, std::move(queue),
                {.no_ack = flag(no_ack)});
}

Method ack(engine::DeliveryTag tag, bool multiple) {
  return [=](amqp_connection_state_t state, amqp_channel_t channel) {
    return amqp_basic_ack(state, channel, tag, flag(multiple));
  };
}

Method reject(engine::DeliveryTag tag, bool multiple, bool requeue) {
  return [=](amqp_connection_state_t state, amqp_channel_t channel) {
    return multiple ? amqp_basic_nack(state, channel, tag, 1, flag(requeue))
                    : amqp_basic_reject(state, channel, tag, flag(requeue));
  };
}

}  // namespace brokersim::live::method
