#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/metrics/recorder.hpp"
#include "sim/model/message_class.hpp"

namespace brokersim {

/// Every class of messages in a replication, and the way from a message to its class.
class MessageClasses {
 public:
  MessageClasses(Recorder& recorder, engine::Broker& names)
      : recorder_(recorder), ledger_(recorder.ledger()), names_(names) {}

  MessageClass& add(const MessageSpec& spec, const Trace* trace, const std::string& vhost,
                    std::string child_of) {
    recorder_.add_message_class(std::move(child_of));
    const auto number = static_cast<std::uint32_t>(classes_.size());
    return *classes_.emplace_back(
        std::make_unique<MessageClass>(number, spec, trace, names_, names_.vhost(vhost)));
  }

  MessageClass& of(Body body) { return *classes_[ledger_.message_class(body)]; }
  /// What is published for it. Valid until the next call.
  engine::Message& compose(Body body) { return of(body).compose(ledger_, body); }
  std::uint32_t size_of(Body body) { return of(body).size_bytes(ledger_.identity(body)); }

 private:
  Recorder& recorder_;
  Ledger& ledger_;
  engine::Broker& names_;
  std::vector<std::unique_ptr<MessageClass>> classes_;
};

}  // namespace brokersim
