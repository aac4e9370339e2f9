#include "engine/channel/unacked.hpp"

#include <algorithm>
#include <limits>

#include "engine/core/invariant.hpp"

namespace brokersim::engine {

Pending* Unacked::search(DeliveryTag tag) {
  const DeliveryTag first = slots_.front().tag;
  const DeliveryTag last = slots_.back().tag;
  if (tag < first || tag > last) return nullptr;
  // Tags rise by at least one a slot, which bounds the position from both ends. The bounds meet
  // unless gaps were closed or tags went to no_ack deliveries, and the lower one mostly hits.
  const std::size_t back = slots_.size() - 1;
  std::size_t low = back - std::min<std::size_t>(last - tag, back);
  std::size_t high = slots_[low].tag == tag ? low : std::min<std::size_t>(tag - first, back);
  while (low < high) {
    const std::size_t middle = low + ((high - low) / 2);
    if (slots_[middle].tag < tag) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  Pending& found = slots_[low];
  return found.tag == tag && found.consumer != nullptr ? &found : nullptr;
}

[[gnu::noinline]] void Unacked::close_gaps() {
  for (std::size_t left = slots_.size(); left > 0; --left) {
    const Pending pending = slots_.take_front();
    if (pending.consumer != nullptr) slots_.push_back(pending);
  }
  gaps_ = 0;
}

void Unacked::restore(std::vector<Pending> pendings) {
  if (pendings.empty()) return;
  take_until(std::numeric_limits<DeliveryTag>::max(), pendings);
  std::ranges::sort(pendings, {}, &Pending::tag);
  invariant(std::ranges::adjacent_find(pendings, {}, &Pending::tag) == pendings.end(),
            "a delivery tag is outstanding once");
  for (const Pending& pending : pendings) slots_.push_back(pending);
}

}  // namespace brokersim::engine
