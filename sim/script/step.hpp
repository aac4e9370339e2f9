#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/amqp/message.hpp"
#include "engine/amqp/methods.hpp"
#include "engine/core/time.hpp"
#include "engine/version.hpp"
#include "sim/input/mistakes.hpp"
#include "sim/input/yaml_node.hpp"

namespace brokersim::script {

struct DeleteExchange {
  std::string name;
  bool if_unused = false;
};

struct ChangeBinding {
  engine::Binding binding;
  bool add = true;
};

struct PurgeQueue {
  std::string name;
};

struct DeleteQueue {
  std::string name;
  bool if_unused = false;
  bool if_empty = false;
};

struct Publish {
  std::string exchange;
  std::string routing_key;
  std::string body;
  bool mandatory = false;
  bool immediate = false;
  std::optional<std::uint8_t> priority;
  std::optional<std::string> reply_to;
  std::optional<std::string> expiration;
  engine::Properties properties;
};

struct SetPrefetch {
  std::uint16_t count = 0;
  std::uint32_t size_bytes = 0;
  bool global = false;
};

struct Cancel {
  std::string consumer_tag;
};

struct Get {
  std::string queue;
  bool no_ack = false;
};

enum class Age : std::uint8_t { oldest, newest };

/// basic.ack, basic.nack or basic.reject.
struct Settle {
  std::variant<engine::DeliveryTag, Age> tag;
  bool multiple = false;
  /// Nothing for an ack.
  std::optional<bool> requeue;
};

struct Recover {
  bool requeue = true;
};

enum class BareMethod : std::uint8_t {
  select_confirms,
  select_transactions,
  commit,
  rollback,
  close_channel
};

using Method = std::variant<BareMethod, engine::ExchangeDeclaration, DeleteExchange, ChangeBinding,
                            engine::QueueDeclaration, PurgeQueue, DeleteQueue, Publish, SetPrefetch,
                            engine::Subscription, Cancel, Get, Settle, Recover>;

struct CloseConnection {};

struct ClearPolicy {
  std::string name;
  bool is_operator_policy = false;
};

struct Wait {
  Duration duration = 0;
};

struct Restart {};

using Action = std::variant<Restart, Wait, engine::Policy, ClearPolicy, CloseConnection, Method>;

struct Step {
  std::string name;
  Action action;
  std::string connection = "main";
  std::uint16_t channel = 1;
  /// Nothing means the connection's, and at first `/`.
  std::optional<std::string> vhost;
};

/// Notes what is wrong with the step, and gives as much of it as it could read.
Step read_step(const YamlNode& node, Mistakes& mistakes);

struct CheckedScript {
  /// Still as YAML, because they may use names that the broker has yet to make up.
  std::vector<YamlNode> steps;
  engine::Version version = engine::Version::v4_2;
  bool has_delay_plugin = false;
};

/// Throws InputError with all of the script's mistakes.
CheckedScript check_script(const YamlNode& script);

}  // namespace brokersim::script
