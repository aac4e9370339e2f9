#pragma once

// Fields as RabbitMQ holds them, which shows in its reply texts and in what it takes to be equal.

#include <string>
#include <string_view>

#include "engine/amqp/table.hpp"

namespace brokersim::engine {

/// Such as "longstr". A field without a type has the one in which most clients send its value.
std::string_view erlang_type_of(const Field& field);
/// As Erlang prints it. Different values give different texts, and so do the types of their items.
std::string erlang_term_of(const Field& field);
/// The same, but a string stands for itself.
std::string erlang_text_of(const Field& field);

/// What an exchange sees of a header: a timestamp is in milliseconds.
Field as_routed(Field header);

}  // namespace brokersim::engine
