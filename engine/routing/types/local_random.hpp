#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/routing/exchange_type.hpp"

namespace brokersim::engine {

/// x-local-random: one of the bound queues that live on the publisher's node, whatever the key.
class LocalRandomExchange final : public ExchangeType {
 public:
  [[nodiscard]] std::optional<std::string> check(const Binding& binding) const override {
    if (binding.routing_key.empty()) return std::nullopt;
    return "the routing key must be empty, because an x-local-random exchange ignores keys";
  }
  [[nodiscard]] std::string binding_reply(const Binding& binding) const override {
    return "Non empty binding '" + binding.routing_key + "' key not permitted";
  }

  void add(const Binding& binding) override { bindings_.insert(&binding); }
  void remove(const Binding& binding) override { bindings_.erase(&binding); }

  void match(const Routable& /*message*/, std::vector<const Binding*>& matched) const override {
    matched.insert(matched.end(), bindings_.begin(), bindings_.end());
  }

  [[nodiscard]] bool picks_one_local_queue() const override { return true; }

 private:
  std::unordered_set<const Binding*> bindings_;
};

}  // namespace brokersim::engine
