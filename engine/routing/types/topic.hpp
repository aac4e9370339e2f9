#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/routing/exchange_type.hpp"

namespace brokersim::engine {

/// Patterns are kept in a trie of their words. A key walks all branches that fit at once, so
/// that runs of `#` cause no backtracking.
class TopicExchange final : public ExchangeType {
 public:
  void add(const Binding& binding) override;
  void remove(const Binding& binding) override;
  void match(const Routable& message, std::vector<const Binding*>& matched) const override;
  [[nodiscard]] Reads reads() const override { return Reads::keys; }

 private:
  struct Node {
    std::map<std::string, std::unique_ptr<Node>, std::less<>> children;
    std::set<const Binding*> bindings;
    bool is_hash = false;
  };
  using Frontier = std::vector<const Node*>;

  static void enter(const Node& node, Frontier& frontier);
  static Frontier step(const Frontier& frontier, std::string_view word);

  Node root_;
};

}  // namespace brokersim::engine
