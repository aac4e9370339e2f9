#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/script/step.hpp"
#include "sim/script/transcript.hpp"

namespace brokersim::script {

/// What the script's client knows of one open channel. A transcript deals out the delivery tags of
/// each step again, by consumer, so this also translates between its tags and the broker's.
struct ClientChannel {
  struct Received {
    std::string consumer_tag;
    engine::ConsumerId consumer{};
    engine::DeliveryTag tag = 0;
    Json message;
  };

  /// One call to the broker.
  struct Settlement {
    engine::DeliveryTag tag = 0;
    bool multiple = false;
  };

  /// Adds this step's deliveries, by consumer.
  void deal_out(std::map<std::string, Json>& deliveries, GeneratedNames& names);
  [[nodiscard]] std::optional<engine::DeliveryTag> tag_by_age(Age age) const;
  /// Notes the deliveries as settled, and gives what to tell the broker.
  std::vector<Settlement> settle(engine::DeliveryTag tag, bool multiple);

  std::map<engine::ConsumerId, bool> no_ack;
  bool transactional = false;
  std::set<engine::DeliveryTag> outstanding;
  std::set<engine::DeliveryTag> uncommitted;
  std::map<engine::DeliveryTag, engine::DeliveryTag> broker_tags;

  // What the present step has brought. It is lost if the step closes the channel.
  std::vector<Received> received;
  std::vector<Json> returns;
  std::vector<Json> confirms;
  std::vector<std::string> cancelled;

 private:
  [[nodiscard]] engine::DeliveryTag broker_tag(engine::DeliveryTag tag) const;
};

}  // namespace brokersim::script
