#include "engine/queue/quorum_succession.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/queue/consumer_line.hpp"

namespace brokersim::engine {

void QuorumSuccession::add(Consumer& consumer) {
  standby_.push_back(&consumer);
  contested_ = by_priority_;
}

void QuorumSuccession::remove(Consumer& consumer) {
  std::erase(standby_, &consumer);
  if (active_ != &consumer) return;
  active_ = nullptr;
  stepping_down_ = false;
}

void QuorumSuccession::review() {
  if (std::exchange(contested_, false) && active_ != nullptr && !standby_.empty() &&
      (*successor())->priority > active_->priority) {
    stepping_down_ = true;
    ConsumerLine::leave(*active_);
  }
  if (stepping_down_ && active_->unacked == 0) {
    standby_.push_back(std::exchange(active_, nullptr));
    stepping_down_ = false;
  }
  if (active_ == nullptr && !standby_.empty()) {
    const auto next = successor();
    active_ = *next;
    standby_.erase(next);
    ConsumerLine::join(*active_);
  }
}

/// Consumers rank by priority, then by credit, then by order of subscription.
std::vector<Consumer*>::iterator QuorumSuccession::successor() {
  if (!by_priority_) return standby_.begin();
  return std::ranges::max_element(standby_, [](const Consumer* left, const Consumer* right) {
    return std::tie(left->priority, left->credit, right->serial) <
           std::tie(right->priority, right->credit, left->serial);
  });
}

}  // namespace brokersim::engine
