#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/context.hpp"
#include "engine/queue/consumer.hpp"

namespace brokersim::engine {

/// Direct reply-to: addresses that lead straight to a consumer, with no queue in between.
class ReplyAddresses {
 public:
  /// What a requester consumes from, and gives as its reply_to.
  static constexpr std::string_view kPseudoQueue = "amq.rabbitmq.reply-to";

  explicit ReplyAddresses(Context& context)
      : context_(context), pseudo_queue_(context.symbols.intern(kPseudoQueue, Keep::always)) {}

  static bool is_address(std::string_view key) { return key.starts_with(kPrefix); }
  [[nodiscard]] Symbol pseudo_queue() const { return pseudo_queue_; }

  Symbol open(Consumer& consumer, NodeId node) {
    const Symbol address =
        context_.symbols.intern(std::string(kPrefix) + std::to_string(++opened_));
    listeners_[address] = {&consumer, node};
    return address;
  }

  void close(Symbol address) { listeners_.erase(address); }
  [[nodiscard]] bool is_open(Symbol address) const { return listeners_.contains(address); }

  void list_names(Names& names) const {
    for (const auto& [address, listener] : listeners_) names.symbols.push_back(address);
  }

  /// False if the requester has gone.
  bool send(const DirectReply& reply, NodeId from) {
    const auto listener = listeners_.find(reply.address);
    if (listener == listeners_.end()) return false;
    context_.messages.share(reply.envelope);
    if (context_.peers == nullptr) {
      arrive(reply);
    } else {
      context_.peers->carry(from, listener->second.node, reply);
    }
    return true;
  }

  /// Takes over the envelope.
  void arrive(const DirectReply& reply) {
    if (const auto listener = listeners_.find(reply.address); listener != listeners_.end()) {
      Consumer& consumer = *listener->second.consumer;
      Entry entry;
      entry.envelope = reply.envelope;
      context_.arriving = &entry;
      consumer.receiver->receive(consumer, kNone<MessageId>, entry, 0);
      context_.arriving = nullptr;
    }
    context_.messages.drop(reply.envelope);
  }

 private:
  struct Listener {
    Consumer* consumer = nullptr;
    NodeId node = 0;
  };

  static constexpr std::string_view kPrefix = "amq.rabbitmq.reply-to.sim";

  Context& context_;
  Symbol pseudo_queue_;
  std::uint64_t opened_ = 0;
  std::unordered_map<Symbol, Listener> listeners_;
};

}  // namespace brokersim::engine
