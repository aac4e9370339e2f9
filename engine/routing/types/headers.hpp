#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/routing/exchange_type.hpp"

namespace brokersim::engine {

class HeadersExchange final : public ExchangeType {
 public:
  [[nodiscard]] std::optional<std::string> check(const Binding& binding) const override;
  [[nodiscard]] std::string binding_reply(const Binding& binding) const override;
  void add(const Binding& binding) override { bindings_.insert(&binding); }
  void remove(const Binding& binding) override { bindings_.erase(&binding); }
  void match(const Routable& message, std::vector<const Binding*>& matched) const override;
  [[nodiscard]] Reads reads() const override { return Reads::keys_and_properties; }

 private:
  std::unordered_set<const Binding*> bindings_;
};

}  // namespace brokersim::engine
