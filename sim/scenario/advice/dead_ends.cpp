#include "sim/scenario/advice/dead_ends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/input/text.hpp"

namespace brokersim {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;

/// Cycles among the members, found by one walk in depth: at least one for each group of connected
/// cycles.
std::vector<std::vector<std::size_t>> cycles_among(const Edges& edges,
                                                   const std::vector<bool>& is_member) {
  enum class Visit : std::uint8_t { none, open, done };
  std::vector<Visit> visits(edges.size());
  std::vector<std::size_t> edges_taken(edges.size());
  std::vector<bool> is_reported(edges.size());
  std::vector<std::vector<std::size_t>> cycles;
  std::vector<std::size_t> path;
  const auto step_to = [&](std::size_t node) {
    if (!is_member[node]) return;
    if (visits[node] == Visit::none) {
      visits[node] = Visit::open;
      path.push_back(node);
    } else if (visits[node] == Visit::open && !is_reported[node]) {
      is_reported[node] = true;
      cycles.emplace_back(std::ranges::find(path, node), path.end());
    }
  };
  for (std::size_t start = 0; start < edges.size(); ++start) {
    for (step_to(start); !path.empty();) {
      const std::size_t node = path.back();
      if (edges_taken[node] < edges[node].size()) {
        step_to(edges[node][edges_taken[node]++]);
      } else {
        visits[node] = Visit::done;
        path.pop_back();
      }
    }
  }
  return cycles;
}

/// A loop with both a reader and a wait in it is the usual way to retry, and no trap.
void find_loops(const RoutingProbe& probe, const Edges& edges, std::vector<Warning>& warnings) {
  const std::vector<RoutingProbe::Queue>& queues = probe.queues();
  const bool has_readers =
      std::ranges::any_of(queues, [](const auto& queue) { return queue.has_readers(); });
  std::vector<bool> by_itself;
  std::vector<bool> by_rejection;
  for (const RoutingProbe::Queue& queue : queues) {
    const bool is_unread = has_readers && !queue.has_readers();
    by_itself.push_back(queue.settings.message_ttl_ms || is_unread);
    by_rejection.push_back(!by_itself.back());
  }
  const auto report = [&](const std::vector<bool>& members, std::string_view outcome) {
    for (const std::vector<std::size_t>& cycle : cycles_among(edges, members)) {
      std::vector<std::string> ids;
      ids.reserve(cycle.size());
      for (const std::size_t queue : cycle) ids.push_back(queues[queue].spec->id);
      warnings.push_back({"dead-letter-loop", "queues." + ids.front(),
                          fmt::format("dead letters loop ({} -> {}): {}", fmt::join(ids, " -> "),
                                      ids.front(), outcome)});
    }
  };
  report(by_itself, "RabbitMQ drops a message that comes round without a rejection");
  report(by_rejection,
         "a rejected message comes straight back; put a queue with a TTL in the loop");
}

void check_dead_letter_exchange(RoutingProbe& probe, const RoutingProbe::Queue& queue,
                                bool has_targets, std::vector<Warning>& warnings) {
  const auto& key = queue.settings.dead_letter_routing_key;
  const std::string& exchange = *queue.settings.dead_letter_exchange;
  const engine::Hop hop = probe.first_hop(queue.spec->vhost, exchange, key.value_or(""));
  const std::string subject = "queues." + queue.spec->id;
  const bool is_bare = hop.binding_count == 0 && !exchange.empty();
  if (hop.outcome == engine::Hop::Outcome::missing) {
    warnings.push_back(
        {"dead-letter-missing", subject,
         fmt::format(
             "its dead-letter exchange {} does not exist, so dead letters are dropped; declare it",
             in_quotes(exchange))});
  } else if (!has_targets && (is_bare || (key && hop.type != "headers"))) {
    warnings.push_back(
        {"dead-letter-unroutable", subject,
         fmt::format(
             "its dead-letter exchange {} routes {} to no queue, so they are dropped; bind one",
             in_quotes(exchange),
             key ? "dead letters with the key " + in_quotes(*key) : "dead letters")});
  }
}

}  // namespace

std::vector<Warning> find_dead_ends(RoutingProbe& probe) {
  std::vector<Warning> warnings;
  Edges edges;
  for (const RoutingProbe::Queue& queue : probe.queues()) {
    edges.push_back(probe.dead_letter_targets(queue));
    if (queue.settings.dead_letter_exchange)
      check_dead_letter_exchange(probe, queue, !edges.back().empty(), warnings);
  }
  find_loops(probe, edges, warnings);
  for (const ExchangeSpec& exchange : probe.topology().exchanges) {
    const auto alternate = probe.first_hop(exchange.vhost, exchange.declaration.name).alternate;
    if (!alternate ||
        probe.first_hop(exchange.vhost, *alternate).outcome != engine::Hop::Outcome::missing)
      continue;
    warnings.push_back({"alternate-missing", "exchanges." + exchange.id,
                        fmt::format("its alternate exchange {} does not exist, so what it cannot "
                                    "route is dropped; declare it",
                                    in_quotes(*alternate))});
  }
  return warnings;
}

}  // namespace brokersim
