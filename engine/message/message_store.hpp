#pragma once

#include "engine/amqp/message.hpp"
#include "engine/core/hints.hpp"
#include "engine/core/pool.hpp"
#include "engine/core/stable_pool.hpp"
#include "engine/message/annotations.hpp"
#include "engine/message/envelope.hpp"

namespace brokersim::engine {

/// The pools that hold every message of a node.
class MessageStore {
 public:
  static bool needs_annotations(const Message& message) {
    return rarely(message.properties != nullptr) || rarely(message.reply_to.has_value()) ||
           rarely(message.expiration_ms.has_value()) || rarely(message.delay_ms.has_value());
  }

  static Envelope wrap_without_annotations(const Message& message) {
    return Envelope{.priority = message.priority.value_or(0),
                    .has_priority = message.priority.has_value(),
                    .persistent = message.persistent,
                    .exchange = message.exchange,
                    .routing_key = message.routing_key,
                    .body = message.body,
                    .size_bytes = message.size_bytes};
  }

  /// The caller owns the envelope.
  Envelope wrap(const Message& message) {
    Envelope envelope = wrap_without_annotations(message);
    if (needs_annotations(message)) envelope.annotations = annotate(message);
    return envelope;
  }

  /// A second envelope for the same message, which the caller owns.
  Envelope share(const Envelope& envelope) {
    if (envelope.annotated()) ++annotations_[envelope.annotations].references;
    return envelope;
  }

  void drop(const Envelope& envelope) {
    if (envelope.annotated()) [[unlikely]] {
      release(envelope.annotations);
    }
  }

  /// Null if it has none.
  [[nodiscard]] const Annotations* annotations(const Envelope& envelope) const {
    if (!envelope.annotated()) [[likely]] {
      return nullptr;
    }
    return &annotations_[envelope.annotations];
  }

  /// Annotations that this envelope shares with no other.
  Annotations& edit(Envelope& envelope);

  // An entry's envelope is its user's to share and drop. A new entry moves all others.
  MessageId new_entry() { return entries_.acquire(); }
  void free_entry(MessageId id) { entries_.release(id); }
  Entry& operator[](MessageId id) { return entries_[id]; }
  const Entry& operator[](MessageId id) const { return entries_[id]; }

  [[nodiscard]] std::size_t live_records() const { return entries_.live() + annotations_.live(); }
  /// Adds the names in all entries and annotations. Free entries cannot be told apart, and add
  /// their last.
  void list_names(Names& names) const;

 private:
  AnnotationsId annotate(const Message& message);
  AnnotationsId copy_of(const Annotations& original);
  void release(AnnotationsId id);

  Pool<MessageId, Entry> entries_;
  StablePool<AnnotationsId, Annotations, 128> annotations_;
  PropertyDigests digests_;
  Annotations blank_;
};

}  // namespace brokersim::engine
