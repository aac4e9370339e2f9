#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "engine/core/flat_map.hpp"
#include "engine/message/annotations.hpp"
#include "engine/message/envelope.hpp"
#include "engine/routing/route.hpp"

namespace brokersim::engine {

/// Routes that have been worked out since the topology last changed.
class RouteCache {
 public:
  /// All that a publish needs of the commonest route, in little memory: the exchange is open to
  /// clients, and passes a message without annotations straight to one queue.
  struct Shortcut {
    Queue* queue = nullptr;
    VhostId vhost{};
    bool is_default_exchange = false;
  };

  [[nodiscard]] const Shortcut* find_shortcut(ExchangeId exchange, Symbol key) const {
    return shortcuts_.find(key_of(exchange, key));
  }
  /// The route must be in the cache.
  void add_shortcut(const Envelope& envelope, const Shortcut& shortcut) {
    shortcuts_[plain_key(envelope)] = shortcut;
  }
  void prefetch_shortcut(ExchangeId exchange, Symbol key) const {
    shortcuts_.prefetch_slot(key_of(exchange, key));
  }

  /// The route of a message without annotations, or null.
  [[nodiscard]] const Route* find_plain(ExchangeId exchange, Symbol key) const {
    return plain_.find(key_of(exchange, key));
  }

  [[nodiscard]] const Route* find(const Envelope& envelope, const Annotations& notes) const;
  const Route& insert(const Envelope& envelope, const Annotations* notes, Route route);
  void clear();
  /// The routes that are only for messages with certain properties.
  [[nodiscard]] std::size_t annotated_count() const { return annotated_.size(); }

 private:
  /// All that routing can see of an annotated message.
  struct AnnotatedKey {
    AnnotatedKey(const Envelope& envelope, const Annotations& notes);
    bool operator==(const AnnotatedKey&) const = default;

    std::uint64_t plain;
    std::uint64_t properties;
    DeathSite first_death;
    DeathSite last_death;
    bool has_extra_keys;
    bool asks_for_delay;
  };

  struct AnnotatedHash {
    std::size_t operator()(const AnnotatedKey& key) const;
  };

  static std::uint64_t plain_key(const Envelope& envelope) {
    return key_of(envelope.exchange, envelope.routing_key);
  }

  FlatMap<Shortcut> shortcuts_;
  FlatMap<Route> plain_;
  std::unordered_map<AnnotatedKey, Route, AnnotatedHash> annotated_;
};

}  // namespace brokersim::engine
