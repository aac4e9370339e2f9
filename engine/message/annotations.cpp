#include "engine/message/annotations.hpp"

#include <algorithm>
#include <limits>

namespace brokersim::engine {

bool Annotations::asks_for_delay() const {
  return delay_ms && *delay_ms > 0 && *delay_ms <= std::numeric_limits<std::uint32_t>::max();
}

std::uint32_t Annotations::deaths_in(QueueId queue) const {
  std::uint32_t count = 0;
  for (const Death& death : deaths) {
    if (death.site.queue == queue) count += death.count;
  }
  return count;
}

bool Annotations::would_cycle(QueueId queue) const {
  for (std::size_t age = 1; age <= deaths.size(); ++age) {
    const DeathSite& site = deaths[deaths.size() - age].site;
    if (site.reason == DeathReason::rejected) return false;
    if (site.queue == queue) return true;
  }
  return false;
}

void Annotations::record(const Death& death) {
  if (deaths.empty() && !inherits_deaths) first_death = death.site;
  last_death = death.site;
  const auto same = std::ranges::find_if(deaths, [&](const Death& earlier) {
    return earlier.site.queue == death.site.queue && earlier.site.reason == death.site.reason;
  });
  if (same == deaths.end()) {
    deaths.push_back(death);
  } else {
    ++same->count;
    std::rotate(same, same + 1, deaths.end());
  }
}

void Annotations::list_names(Names& names) const {
  const auto add = [&](const DeathSite& site) {
    if (site.queue == kNone<QueueId>) return;
    names.queues.push_back(site.queue);
    names.exchanges.push_back(site.exchange);
  };
  if (reply_to) names.symbols.push_back(*reply_to);
  if (deaths.empty()) return;
  add(first_death);
  add(last_death);
  for (const Death& death : deaths) {
    add(death.site);
    names.symbols.push_back(death.routing_key);
  }
  names.exchanges.push_back(dead_letter_exchange);
  names.symbols.insert(names.symbols.end(), {dead_letter_key, keys_at_death.first});
}

void address_dead_letter(Envelope& envelope, Annotations& notes, ExchangeId exchange,
                         std::optional<Symbol> routing_key) {
  envelope.exchange = notes.dead_letter_exchange = exchange;
  envelope.routing_key = notes.dead_letter_key = routing_key.value_or(notes.keys_at_death.first);
  notes.has_extra_keys = !routing_key && notes.keys_at_death.has_extra;
}

}  // namespace brokersim::engine
