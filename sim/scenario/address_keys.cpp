#include "sim/scenario/address_keys.hpp"

#include <algorithm>
#include <set>

#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

constexpr std::string_view kQueuePlaceholder = "{queue}";
constexpr std::string_view kAttemptPlaceholder = "{attempt}";

void fill_in_placeholder(std::string& key, std::string_view placeholder, std::string_view value) {
  for (std::size_t at = key.find(placeholder); at != std::string::npos;
       at = key.find(placeholder, at + value.size())) {
    key.replace(at, placeholder.size(), value);
  }
}

}  // namespace

bool has_placeholder(std::string_view key) {
  return key.find(kQueuePlaceholder) != std::string_view::npos ||
         key.find(kAttemptPlaceholder) != std::string_view::npos;
}

std::string fill_in_key(std::string key, std::string_view queue_name, std::uint32_t attempt) {
  fill_in_placeholder(key, kAttemptPlaceholder, std::to_string(attempt));
  fill_in_placeholder(key, kQueuePlaceholder, queue_name);
  return key;
}

std::vector<std::string> keys_of(const Address& address, const ConsumerSpec& consumer,
                                 const Scenario& scenario) {
  if (!address.routing_key) return {};
  if (!has_placeholder(*address.routing_key)) return {*address.routing_key};
  const std::uint32_t retries = consumer.retry ? consumer.retry->attempts - 1 : 0;
  std::set<std::string> keys;
  const Topology whole = whole_topology(scenario);
  for (const QueueSpec& queue : whole.queues) {
    if (std::ranges::count(consumer.queues, queue.id) == 0) continue;
    for (std::uint32_t attempt = 1; attempt <= std::clamp(retries, 1U, 100U); ++attempt) {
      keys.insert(fill_in_key(*address.routing_key, queue.declaration.name, attempt));
    }
  }
  return {keys.begin(), keys.end()};
}

}  // namespace brokersim
