#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/routing/exchange_type.hpp"

namespace brokersim::engine {

/// The delayed-message plugin: it holds a message, then matches as its x-delayed-type would.
class DelayedExchange final : public ExchangeType {
 public:
  std::optional<std::string> configure(const Table& arguments,
                                       const ExchangeTypes& types) override {
    if (const auto* name = find_as<std::string>(arguments, "x-delayed-type")) {
      inner_ = types.make(*name);
    }
    if (!inner_ || inner_->delays()) {
      return "the argument x-delayed-type must name another exchange type, such as direct";
    }
    return inner_->configure(arguments, types);
  }

  [[nodiscard]] std::optional<std::string> check(const Binding& binding) const override {
    return inner_->check(binding);
  }

  [[nodiscard]] std::string declaration_reply(const Table& arguments) const override {
    if (inner_ && !inner_->delays()) return inner_->declaration_reply(arguments);
    return inner_ ? "Invalid argument, 'x-delayed-message' can't be used for 'x-delayed-type'"
                  : "Invalid argument, 'x-delayed-type' must be an existing exchange type";
  }
  [[nodiscard]] std::string binding_reply(const Binding& binding) const override {
    return inner_->binding_reply(binding);
  }

  void add(const Binding& binding) override { inner_->add(binding); }
  void remove(const Binding& binding) override { inner_->remove(binding); }

  void match(const Routable& message, std::vector<const Binding*>& matched) const override {
    inner_->match(message, matched);
  }

  [[nodiscard]] Reads reads() const override { return inner_->reads(); }
  [[nodiscard]] bool delays() const override { return true; }
  [[nodiscard]] bool picks_one_local_queue() const override {
    return inner_->picks_one_local_queue();
  }

 private:
  std::unique_ptr<ExchangeType> inner_;
};

}  // namespace brokersim::engine
