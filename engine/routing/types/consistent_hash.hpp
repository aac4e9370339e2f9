#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/routing/exchange_type.hpp"

namespace brokersim::engine {

/// Each destination owns as many buckets as its binding key says, and a jump hash picks a bucket.
/// Buckets are dealt out in the order of binding, so that order decides where a key goes.
class ConsistentHashExchange final : public ExchangeType {
 public:
  std::optional<std::string> configure(const Table& arguments, const ExchangeTypes& types) override;
  [[nodiscard]] std::optional<std::string> check(const Binding& binding) const override;
  [[nodiscard]] std::string declaration_reply(const Table& arguments) const override;
  [[nodiscard]] std::string binding_reply(const Binding& binding) const override;
  void add(const Binding& binding) override;
  void remove(const Binding& binding) override;
  void match(const Routable& message, std::vector<const Binding*>& matched) const override;

  [[nodiscard]] Reads reads() const override {
    return header_ || property_ ? Reads::keys_and_properties : Reads::keys;
  }

 private:
  struct Share {
    const Binding* binding = nullptr;
    /// Its buckets lie between the previous share's end and this.
    std::uint64_t end = 0;
  };

  [[nodiscard]] std::int64_t seed_of(const Routable& message) const;

  std::optional<std::string> header_;
  std::optional<std::string> property_;
  std::vector<Share> shares_;
  std::set<std::pair<DestinationType, std::string>> destinations_;
};

}  // namespace brokersim::engine
