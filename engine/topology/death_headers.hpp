#pragma once

#include "engine/amqp/table.hpp"
#include "engine/context.hpp"
#include "engine/message/annotations.hpp"
#include "engine/topology/catalog.hpp"

namespace brokersim::engine {

/// The value of x-death, with the most recent death first.
Array death_header(const Annotations& notes, const Context& context, const Catalog& catalog);

/// Sets the x-first-death-* and x-last-death-* headers that the message has earned.
void set_first_and_last_death(Table& headers, const Annotations& notes, const Catalog& catalog);

/// Reads the x-death header of a message that is being published, so that counting goes on from
/// there. Incomplete entries are dropped. RabbitMQ 3.13 does this, and 4 does not.
void inherit_deaths(Annotations& notes, VhostId vhost, Catalog& catalog);

}  // namespace brokersim::engine
