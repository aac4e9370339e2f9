#include "engine/cluster/replica.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/broker_parts.hpp"

namespace brokersim::engine {

Replica::Replica(BrokerParts& parts, Queue& queue, Listener& listener)
    : parts_(parts), queue_(queue), listener_(&listener) {
  queue.set_watcher(*this);
}

bool Replica::holds_any_of_first(std::uint64_t count) const {
  return std::ranges::any_of(queue_.entries(),
                             [&](const Entry& entry) { return entry.sequence() <= count; });
}

void Replica::admitted(const Entry& entry) {
  ++message_count_;
  message_bytes_ += entry.envelope.size_bytes;
  if (listener_ != nullptr) listener_->message_added(entry);
}

void Replica::leaving(const Entry& entry, bool acked) {
  --message_count_;
  message_bytes_ -= entry.envelope.size_bytes;
  acked_ += static_cast<std::uint64_t>(acked);
  if (acked && keeps_acked_) {
    parts_.context.messages.share(entry.envelope);
    kept_.push_back(entry);
    parts_.context.observer.held(kept_copy(entry));
  }
  if (listener_ != nullptr) listener_->message_removed(entry);
}

void Replica::keep_acked(bool keep) {
  keeps_acked_ = keep;
  if (!keep) forget_acked_until(acked_);
}

void Replica::forget_acked_until(std::uint64_t acked) {
  while (kept_.size() > acked_ - acked) {
    const Entry entry = kept_.take_front();
    parts_.context.observer.released(kept_copy(entry), false);
    parts_.context.messages.drop(entry.envelope);
  }
}

std::unique_ptr<Replica> Replica::fork(const RecoveredState& state, Listener& listener) {
  std::vector<Entry> entries = queue_.entries();
  const std::size_t unheard = std::min<std::size_t>(kept_.size(), acked_ - state.until.acked);
  for (std::size_t position = kept_.size() - unheard; position < kept_.size(); ++position) {
    entries.push_back(kept_[position]);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.sequence() <= state.missed || entry.sequence() > state.until.admitted ||
           (state.persistent_only && !entry.envelope.persistent);
  });
  std::ranges::sort(entries, {}, &Entry::sequence);

  Queue& twin = parts_.queues.add_twin(queue_.id());
  auto replica = std::make_unique<Replica>(parts_, twin, listener);
  replica->listener_ = nullptr;  // until its owner has it
  replica->acked_ = state.until.acked;
  for (Entry& entry : entries) {
    const bool flagged_on_disk = state.persistent_only && queue_.restart_flags(entry);
    if (state.flags_all || flagged_on_disk) entry.flag_as_redelivered();
  }
  twin.take_over(queue_, entries, state.until.admitted);
  replica->listener_ = &listener;
  return replica;
}

void Replica::retire() {
  listener_ = nullptr;
  parts_.queues.retire(queue_);
}

void Replica::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (std::size_t position = 0; position < kept_.size(); ++position) {
    visit(kept_copy(kept_[position]));
  }
}

Copy Replica::kept_copy(const Entry& entry) const {
  return {.place = Place::stale, .body = entry.envelope.body, .queue = queue_.id()};
}

}  // namespace brokersim::engine
