#include "sim/model/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "sim/metrics/limit_exceeded.hpp"
#include "sim/model/cluster/cluster.hpp"
#include "sim/model/diagnosis.hpp"
#include "sim/model/lookahead.hpp"
#include "sim/model/replication.hpp"

namespace brokersim {
namespace {

cluster::NodeFaults* node_faults_of(const SimulatedBroker& broker, const Outsiders* outsiders) {
  if (broker.cluster() != nullptr) return broker.cluster();
  return outsiders != nullptr ? outsiders->lone_node : nullptr;
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, std::uint32_t replication,
                       const SimulationSetup& setup)
    : scenario_(scenario),
      setup_(setup),
      key_(RandomKey(scenario.seed).with(replication)),
      environment_(setup.external_broker == nullptr && setup.outsiders == nullptr
                       ? plan_lookahead(scheduler_, scenario, setup.on_step != nullptr)
                       : scheduler_),
      broker_(scenario, environment_, recorder_, key_,
              setup.outsiders != nullptr ? setup.outsiders->configure_engine : nullptr),
      target_(setup.external_broker != nullptr ? *setup.external_broker : broker_),
      network_({environment_, scheduler_, recorder_, messages_, tasks_, prefetcher_,
                std::bind_front(add_once, std::ref(warnings_)),
                std::bind_front(&TargetBroker::endpoint_for, &target_)},
               names_, key_),
      timeline_(scenario, services_, broker_.engine(), node_faults_of(broker_, setup.outsiders),
                target_, clients_, relays_) {}

Meters Simulation::blank_meters() const {
  Meters meters = inventory_.meters();
  if (setup_.outsiders != nullptr) setup_.outsiders->add_meters(meters);
  return meters;
}

void Simulation::start() {
  broker_.begin(services_);
  if (setup_.external_broker != nullptr) setup_.external_broker->begin(services_);
  clients_.start();
  relays_.start();
  scheduler_.start();
}

void Simulation::run_until(Time end) {
  bool arrived = false;
  try {
    arrived = target_.run_until(end);
  } catch (const LimitExceeded& limit) {
    throw LimitExceeded(fmt::format("at {:g} s, {}. {}", to_seconds(scheduler_.now()), limit.what(),
                                    explain_backlog(recorder_.meters())));
  }
  recorder_.readings().flush();
  if (auto* nodes = broker_.cluster()) nodes->update_meters();
  if (arrived) return;
  throw LimitExceeded(fmt::format(
      "at {:g} s, more than {} events happened in no time (limits.events_per_instant). {}",
      to_seconds(scheduler_.now()), scenario_.limits.events_per_instant,
      explain_standstill(scheduler_, recorder_.meters())));
}

void Simulation::audit() {
  recorder_.ledger().audit(names_, broker_.deliveries_on_the_way() +
                                       clients_.copies_in_consumers() + relays_.copies_held());
}

std::vector<TimelineMark> Simulation::take_marks() {
  std::vector<TimelineMark> marks = timeline_.take_marks();
  if (const auto* nodes = broker_.cluster())
    std::ranges::copy(nodes->marks(), std::back_inserter(marks));
  return marks;
}

}  // namespace brokersim
