#pragma once

#include <vector>

#include "engine/queue/consumer.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

/// Which consumer of a quorum queue is the single active one. A consumer of higher priority
/// displaces it: it gets nothing new, and steps down once it has settled what it holds.
/// On 3.13 priority plays no part, and consumers follow each other in order of subscription.
class QuorumSuccession {
 public:
  explicit QuorumSuccession(Version version) : by_priority_(version != Version::v3_13) {}

  void add(Consumer& consumer);
  void remove(Consumer& consumer);
  /// Puts the right consumer, and no other, into the line.
  void review();

  [[nodiscard]] bool may_receive(const Consumer& consumer) const {
    return &consumer == active_ && !stepping_down_;
  }
  [[nodiscard]] const Consumer* active() const { return active_; }
  [[nodiscard]] std::size_t standby_count() const { return standby_.size(); }

 private:
  [[nodiscard]] std::vector<Consumer*>::iterator successor();

  bool by_priority_;
  Consumer* active_ = nullptr;
  bool stepping_down_ = false;
  std::vector<Consumer*> standby_;
  /// The standby consumers have changed since the active one was last compared with them.
  bool contested_ = false;
};

}  // namespace brokersim::engine
