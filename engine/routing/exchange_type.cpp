#include "engine/routing/exchange_type.hpp"

#include "engine/routing/types/consistent_hash.hpp"
#include "engine/routing/types/delayed.hpp"
#include "engine/routing/types/direct.hpp"
#include "engine/routing/types/fanout.hpp"
#include "engine/routing/types/headers.hpp"
#include "engine/routing/types/local_random.hpp"
#include "engine/routing/types/topic.hpp"

namespace brokersim::engine {

ExchangeTypes ExchangeTypes::standard() {
  ExchangeTypes types;
  types.add<DirectExchange>("direct");
  types.add<FanoutExchange>("fanout");
  types.add<TopicExchange>("topic");
  types.add<HeadersExchange>("headers");
  types.add<ConsistentHashExchange>("x-consistent-hash");
  types.add<LocalRandomExchange>("x-local-random");
  types.add<DelayedExchange>("x-delayed-message");
  return types;
}

std::unique_ptr<ExchangeType> ExchangeTypes::make(std::string_view name) const {
  const auto maker = makers_.find(name);
  return maker != makers_.end() ? maker->second() : nullptr;
}

std::vector<std::string> ExchangeTypes::names() const {
  std::vector<std::string> all;
  all.reserve(makers_.size());
  for (const auto& [name, maker] : makers_) all.push_back(name);
  return all;
}

}  // namespace brokersim::engine
