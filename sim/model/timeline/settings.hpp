#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/model/clients.hpp"
#include "sim/model/clocked_broker.hpp"

namespace brokersim {

/// Puts back what the timeline changed.
using Undo = std::function<void()>;

/// Changes the settings of a running simulation. Each has the value of the latest change that is
/// still in force, or else the scenario's.
class Settings {
 public:
  Settings(const std::vector<PolicySpec>& policies, const Scheduler& scheduler,
           ClockedBroker& broker, Clients& clients);

  /// Puts the change in force until the result is called. Neither has an effect before commit().
  Undo begin(const SettingChange& change);
  /// Gives each setting its new value in one step, so that the model sees none in between.
  void commit();

 private:
  struct Override {
    const Setting* setting = nullptr;
    Time since = 0;

    bool operator==(const Override&) const = default;
  };

  /// One value that the timeline changes.
  struct Variable {
    /// Those in force, the latest last.
    std::vector<Override> overrides;
    Override applied;
    /// Brings back the scenario's value. Empty while it has that value.
    Undo restore;
  };

  Variable& variable_of(const Setting& setting);
  void update(Variable& variable);

  Undo change(const setting::Count& count);
  Undo change(const setting::Latency& latency);
  Undo change(const setting::Bandwidth& bandwidth);
  Undo change(const setting::Rate& rate, Time since);
  Undo change(const setting::Work& work);
  Undo change(const setting::Poison& poison);
  Undo change(const setting::Speed& speed);
  Undo change(const setting::Service& service);
  Undo change(const setting::FailureChance& chance);
  Undo change(const setting::ForgetAckChance& chance);
  Undo change(const setting::DoubleAckChance& chance);
  Undo change(const setting::NackMultiple& mistake);
  Undo change(const setting::Capacity& capacity);
  Undo change(const std::string& policy_id, const std::vector<Override>& overrides);

  /// Both the change and its undoing void the handling times that were drawn ahead.
  Undo retime(ConsumerSettings& consumer, Undo undo) const;
  /// False, with nothing changed, if the broker refuses the policy.
  bool put_policy(const std::string& id, const std::optional<PolicySpec>& policy);

  const std::vector<PolicySpec>& written_policies_;
  const Scheduler& scheduler_;
  ClockedBroker& broker_;
  Clients& clients_;
  std::map<std::string, std::optional<PolicySpec>> policies_;
  /// By the kind of setting and the object that has it.
  std::map<std::pair<std::size_t, const void*>, Variable> variables_;
  std::vector<Variable*> uncommitted_;
};

}  // namespace brokersim
