#include "engine/message/message_store.hpp"

namespace brokersim::engine {

Annotations& MessageStore::edit(Envelope& envelope) {
  if (!envelope.annotated()) {
    envelope.annotations = copy_of(blank_);
  } else if (Annotations& shared = annotations_[envelope.annotations]; shared.references > 1) {
    --shared.references;
    envelope.annotations = copy_of(shared);
  }
  return annotations_[envelope.annotations];
}

void MessageStore::list_names(Names& names) const {
  for (std::uint32_t index = 0; index < entries_.slot_count(); ++index) {
    const Envelope& envelope = entries_[MessageId{index}].envelope;
    names.exchanges.push_back(ExchangeId{envelope.exchange});
    names.symbols.push_back(envelope.routing_key);
  }
  for (std::uint32_t index = 0; index < annotations_.slot_count(); ++index) {
    const Annotations& notes = annotations_[AnnotationsId{index}];
    if (notes.references > 0) notes.list_names(names);
  }
}

[[gnu::noinline]] AnnotationsId MessageStore::annotate(const Message& message) {
  const AnnotationsId id = copy_of(blank_);
  Annotations& notes = annotations_[id];
  notes.reply_to = message.reply_to;
  notes.expiration_ms = message.expiration_ms;
  notes.delay_ms = message.delay_ms;
  if (message.properties) {
    notes.digest = digests_.of(message.properties);
    notes.has_extra_keys = !notes.digest->cc.empty() || !notes.digest->bcc.empty();
    if (!notes.delay_ms) notes.delay_ms = notes.digest->delay_ms;
  }
  return id;
}

AnnotationsId MessageStore::copy_of(const Annotations& original) {
  const AnnotationsId id = annotations_.acquire();
  Annotations& copy = annotations_[id];
  copy = original;  // into the slot's old list of deaths, which keeps its capacity
  copy.references = 1;
  return id;
}

[[gnu::noinline]] void MessageStore::release(AnnotationsId id) {
  Annotations& notes = annotations_[id];
  if (--notes.references > 0) return;
  notes.digest.reset();
  annotations_.release(id);
}

}  // namespace brokersim::engine
