#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/channel/connection_table.hpp"
#include "engine/context.hpp"
#include "engine/core/invariant.hpp"
#include "engine/routing/router.hpp"
#include "engine/statistics.hpp"
#include "engine/topology/exchanges.hpp"
#include "engine/topology/queues.hpp"
#include "engine/transit/transport.hpp"

namespace brokersim::engine {

/// Owns and connects the parts of the broker, and begins and ends each command.
struct BrokerParts {
  BrokerParts(Outbox& outbox, Observer& observer, BrokerSettings settings)
      : context(outbox, observer, std::move(settings)) {}

  void advance(Time now) {
    invariant(now >= context.now, "time never goes back");
    if (now < context.deadlines.next_wake_up() && context.statistics == nullptr) [[likely]] {
      context.now = now;
    } else {
      run_until(now);
    }
  }

  /// The same, only if this is a lone node and nothing falls due. It takes no sample for the
  /// statistics, which is safe because the short ways that follow it are closed while those are
  /// kept.
  bool advance_lone_node(Time now) {
    const bool is_quiet = usually(context.peers == nullptr) && usually(now >= context.now) &&
                          usually(now < context.deadlines.next_wake_up());
    if (is_quiet) context.now = now;
    return is_quiet;
  }

  /// Does what the command left for later, and asks for the wake-up that it needs.
  void finish() {
    if (!context.dead_letters.empty() || context.deadlines.needs_wake_up()) [[unlikely]] {
      run_until(context.now);
    }
  }

  /// Each deadline is met at its own time, so the result does not depend on how time is stepped.
  [[gnu::noinline]] void run_until(Time end) {
    Deadlines& deadlines = context.deadlines;
    transport.forward_dead_letters();
    while (deadlines.earliest() <= end && deadlines.earliest() < kNever) {
      context.now = std::max(context.now, deadlines.earliest());
      if (rarely(statistics != nullptr)) statistics->advance(context.now);
      deadlines.fire_earliest();
      transport.forward_dead_letters();
    }
    context.now = end;
    if (rarely(statistics != nullptr)) statistics->advance(end);
    deadlines.forget_wake_ups_until(end);
    if (const auto time = deadlines.request_wake_up()) context.outbox.wake_at(*time);
  }

  Status apply_policies(VhostId vhost, Status change) {
    if (!change.ok()) return change;
    exchanges.apply_policies(vhost);
    queues.apply_policies(vhost);
    finish();
    return {};
  }

  Context context;
  std::unique_ptr<Statistics> statistics;
  Catalog catalog;
  ReplyAddresses replies{context};
  Router router{context, catalog};
  Transport transport{context, router, replies};
  Exchanges exchanges{context, catalog};
  Queues queues{context, catalog, exchanges, transport, replies};
  ChannelServices services{context, catalog, exchanges, queues, transport, replies};
  ConnectionTable connections{services};
};

}  // namespace brokersim::engine
