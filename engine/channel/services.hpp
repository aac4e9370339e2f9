#pragma once

#include "engine/context.hpp"
#include "engine/core/stable_pool.hpp"
#include "engine/queue/consumer.hpp"
#include "engine/queue/reply_addresses.hpp"
#include "engine/topology/catalog.hpp"
#include "engine/topology/exchanges.hpp"
#include "engine/topology/queues.hpp"
#include "engine/transit/transport.hpp"

namespace brokersim::engine {

/// The parts of the node that channels work with.
struct ChannelServices {
  Context& context;
  Catalog& catalog;
  Exchanges& exchanges;
  Queues& queues;
  Transport& transport;
  ReplyAddresses& replies;
  StablePool<ConsumerId, Consumer, 32> consumers;
  std::uint64_t generated_tags = 0;
};

}  // namespace brokersim::engine
