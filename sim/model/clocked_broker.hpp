#pragma once

#include <algorithm>
#include <utility>

#include "engine/broker.hpp"
#include "sim/kernel/scheduler.hpp"

namespace brokersim {

/// The engine, on the virtual clock: it is woken at its deadlines.
class ClockedBroker final : engine::Outbox {
 public:
  ClockedBroker(Scheduler& scheduler, engine::Observer& observer, engine::BrokerSettings settings)
      : scheduler_(scheduler), broker_(*this, observer, std::move(settings)) {}

  /// For a command. Its clock is brought up to date first.
  engine::Broker& now() {
    wake();
    return broker_;
  }
  /// For names and settings, which may be used in the middle of a command.
  engine::Broker& names() { return broker_; }
  [[nodiscard]] const engine::Broker& names() const { return broker_; }

 private:
  void wake_at(Time deadline) override {
    if (deadline >= kNever) return;
    scheduler_.schedule(std::max(deadline, scheduler_.now()), call<&ClockedBroker::wake>(this));
  }
  void wake() { broker_.advance(scheduler_.now()); }

  Scheduler& scheduler_;
  engine::Broker broker_;
};

}  // namespace brokersim
