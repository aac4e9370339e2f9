#include "bench/live/run/real_broker.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <thread>
#include <utility>

#include "bench/live/run/policy_checks.hpp"
#include "sim/input/quantities.hpp"
#include "sim/terminal/interruption.hpp"

namespace brokersim::live {
namespace {

constexpr Duration kShortestDepthInterval = 100 * kMillisecond;
/// So that counting many queues stays a small load.
constexpr Duration kDepthIntervalForEachQueue = 20 * kMillisecond;

}  // namespace

bool can_be_sampled(const engine::QueueSettings& queue) {
  // A stream's count is seconds old.
  return !queue.exclusive && !queue.expires_ms && queue.type != engine::QueueType::stream;
}

bool can_count_all_messages(const Scenario& scenario) {
  return std::ranges::none_of(Inventory(scenario).exchanges(), [](const ExchangeSpec& exchange) {
    return exchange.declaration.type == "x-delayed-message";
  });
}

void RealBroker::RealEndpoint::send(Time /*now*/, engine::ChannelNumber channel,
                                    const engine::Method& method) {
  if (channel != 0) {
    return current_ && current_->is_wanted() ? current_->perform(channel, method)
                                             : engine::discard(client_, channel, method);
  }
  if (current_) current_->hang_up();
  const auto* opening = std::get_if<engine::OpenConnection>(&method);
  if (opening == nullptr) return;
  current_ =
      std::make_shared<RealConnection>(*broker_.context_, client_, spec_, opening->attempt, nodes_);
  broker_.connections_.push_back(current_);
  if (broker_.context_->services.scheduler.has_started()) return;
  Interruption::throw_if_asked();
  current_->update();
}

RealBroker::RealBroker(const Scenario& scenario, const BrokerAddress& address,
                       const ClusterTarget* cluster)
    : scenario_(scenario), address_(address), cluster_(cluster), plan_(scenario) {
  for (std::size_t node = 0; cluster != nullptr && node < cluster->nodes.size(); ++node) {
    nodes_.emplace_back(cluster->nodes[node]).target.timeout = scenario.cluster.connect_timeout;
  }
  product_ = admin_.emplace(address, loop_, plan_.names().prefix()).amqp->broker();
  if (product_.starts_with("RabbitMQ 3.")) plan_.set_real_version(engine::Version::v3_13);
  // Else the kernel may stretch each sleep by 50 microseconds.
  prctl(PR_SET_TIMERSLACK, 1UL);
}

void RealBroker::begin(ClientServices& services) {
  context_.emplace(scenario_, services, address_, nodes_, loop_, plan_);
  if (plan_.hashes_message_ids()) {
    context_->warnings.push_back(
        {"hashed-message-id", "live",
         "An exchange hashes message_id, which a live run fills in itself, so the two runs place "
         "messages differently. Hash the routing key or a header to compare them."});
  }
  const std::vector<Declaration> declarations = plan_.initial_declarations();
  if (cluster_ != nullptr) return declare_on_nodes(declarations);
  if (!plan_.exchanges().empty()) {
    BlockingChannel channel(address_, loop_, plan_.names().prefix());
    refuse_foreign_bindings(channel, plan_.exchanges());
    channel.close();
  }
  admin_->declare(declarations);
}

void RealBroker::declare_on_nodes(const std::vector<Declaration>& declarations) {
  admin_.reset();
  std::deque<AdminConnection> admins;
  for (const BrokerAddress& node : nodes_) admins.emplace_back(node, loop_, plan_.names().prefix());
  for (const Declaration& declaration : declarations)
    admins[declaration.node].declare({declaration});
}

engine::Endpoint& RealBroker::endpoint_for(Connection& connection, const ClientSpec& client,
                                           std::uint32_t instance) {
  return endpoints_.emplace_back(*this, connection, client,
                                 nodes_to_try(client, instance, scenario_.cluster));
}

void RealBroker::operate(QueueOperation::Kind kind, QueueId queue) {
  RealQueue& real = context_->routes.queue(queue);
  real.was_purged = true;
  if (kind == QueueOperation::Kind::purge) {
    return admin_->do_at_once(wire::QueuePurge{real.real_name}, "purge the queue " + real.name);
  }
  context_->routes.remove(queue);
  admin_->do_at_once(wire::QueueDelete{real.real_name}, "delete the queue " + real.name);
}

bool RealBroker::run_until(Time end) {
  if (context_->is_over) return true;
  if (zero_ == kNever) {
    if (cluster_ != nullptr) cluster_->on_start();
    zero_ = wall_clock();
  }
  Scheduler& scheduler = context_->services.scheduler;
  for (;;) {
    Interruption::throw_if_asked();
    if (!catch_up(end)) return false;
    // What is read while the virtual clock is behind would seem to have come too soon.
    if (scheduler.now() < end) loop_.read();
    if (!catch_up(end)) return false;
    sample_depths();
    loop_.flush();
    update_connections();
    if (scheduler.now() == end) break;
    const Time asleep = clock();
    const Duration pause = std::min(scheduler.next_event(), end) - asleep;
    loop_.wait(pause);
    generator_lag_.idle += pause > 0 ? clock() - asleep : 0;
  }
  if (end < scenario_.duration) return true;
  close_clients();
  reconcile();
  if (cluster_ != nullptr) return true;
  std::ranges::move(find_policy_effects(*context_), std::back_inserter(context_->warnings));
  return true;
}

bool RealBroker::catch_up(Time end) {
  Scheduler& scheduler = context_->services.scheduler;
  const Time now = clock();
  const Time due = std::min(scheduler.next_event(), end);
  if (const Duration lag = now - due; lag > GeneratorLag::kTolerance) {
    generator_lag_.most_behind = std::max(generator_lag_.most_behind, lag);
    generator_lag_.behind += std::min(now - GeneratorLag::kTolerance, end) - due;
    if (lag > address_.target.timeout) {
      throw std::runtime_error(fmt::format(
          "the load generator fell over {} (--timeout) behind; ask less of it, or give it a core",
          duration_text(address_.target.timeout)));
    }
  }
  return scheduler.run_until(std::clamp(now, scheduler.now(), end),
                             scenario_.limits.events_per_instant);
}

void RealBroker::update_connections() {
  for (const auto& connection : connections_) connection->update();
  std::erase_if(connections_, [](const auto& connection) { return connection->is_gone(); });
}

void RealBroker::sample_depths() {
  ClientServices& services = context_->services;
  if (services.now() < next_sample_ || !admin_ || !admin_->is_idle()) return;
  const auto& queues = context_->routes.queues();
  next_sample_ = services.now() +
                 std::max(kShortestDepthInterval, std::ssize(queues) * kDepthIntervalForEachQueue);
  for (const auto& [queue, real] : queues) {
    const auto note = [this, &services, id = queue](std::int64_t ready) {
      if (context_->is_over) return;
      services.recorder.meters_of(id).ready.add(ready - std::exchange(depths_[id], ready),
                                                services.now());
    };
    const auto settings = context_->routes.settings_of(queue);
    if (!settings) {
      note(0);
    } else if (can_be_sampled(*settings)) {
      admin_->count(real.real_name, note);
    }
  }
}

// Closing a connection makes the broker process all that it sent, and requeue its unacked messages.
void RealBroker::close_clients() {
  context_->is_over = true;
  if (cluster_ != nullptr) {
    held_dead_letters_ = cluster_->on_end();
    admin_.emplace(address_, loop_, plan_.names().prefix());
  }
  for (const auto& connection : connections_) connection->hang_up();
  const auto are_closed = [&] {
    update_connections();
    return connections_.empty();
  };
  loop_.await(are_closed, address_.target.timeout, "close the clients' connections");
}

void RealBroker::reconcile() {
  if (!can_count_all_messages(scenario_)) return context_->copies.reconcile({});

  // A queue may still be busy with what its channels passed on, so a shortfall is counted again.
  const auto shortfall = [&](const std::map<QueueId, std::uint64_t>& held) {
    std::int64_t sum = 0;
    for (const auto& [queue, count] : held) {
      sum += static_cast<std::int64_t>(context_->copies.copies_in(queue) - count);
    }
    return sum;
  };
  auto held = count_queues();
  while (shortfall(held) > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    auto again = count_queues();
    if (shortfall(again) >= shortfall(held)) break;
    held = std::move(again);
  }
  context_->copies.reconcile(held);
  if (cluster_ == nullptr) return;

  // This count is the only sample of each queue's depth. Closing has requeued what was unacked.
  ClientServices& services = context_->services;
  for (const auto& [queue, count] : held) {
    QueueMeters& meters = services.recorder.meters_of(queue);
    const std::uint64_t queued =
        count - held_dead_letters_[context_->routes.queue(queue).real_name];
    meters.ready.set(
        std::max<std::int64_t>(0, static_cast<std::int64_t>(queued) - meters.unacked.value()),
        services.now());
  }
}

std::map<QueueId, std::uint64_t> RealBroker::count_queues() {
  // It is shared, because after an error the callbacks can outlive this function.
  const auto held = std::make_shared<std::map<QueueId, std::uint64_t>>();
  for (const auto& [queue, real] : context_->routes.queues()) {
    const auto settings = context_->routes.settings_of(queue);
    const bool went_with_its_clients =
        settings && (settings->exclusive || (settings->auto_delete && real.consumers > 0));
    if (went_with_its_clients || context_->copies.is_stream(queue)) continue;
    (*held)[queue] = held_dead_letters_[real.real_name];
    if (!settings) continue;
    admin_->count(real.real_name,
                  [held, id = queue](std::uint32_t ready) { (*held)[id] += ready; });
  }
  admin_->finish_requests();
  return *held;
}

std::optional<std::string> RealBroker::clean_up() {
  // The replication may be destroyed by now, so the clients' connections must handle no more
  // frames.
  endpoints_.clear();
  connections_.clear();
  const bool is_usable = admin_->amqp && admin_->is_idle() && context_ && context_->is_over;
  try {
    if (!is_usable) admin_.emplace(address_, loop_, plan_.names().prefix());
    admin_->delete_all(plan_);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return fmt::format(
        "Could not clean up ({}). All that is left has a name that begins with {}; its queues "
        "expire once unused for {}.",
        error.what(), plan_.names().prefix(), duration_text(plan_.expiry()));
  }
}

}  // namespace brokersim::live
