#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/time.hpp"
#include "engine/endpoint.hpp"
#include "engine/version.hpp"
#include "sim/input/mistakes.hpp"
#include "sim/input/yaml_node.hpp"

namespace brokersim::script {

// These three methods name things as a script does, and become the engine's when they are sent.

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

using Method = std::variant<engine::Method, Publish, Get, Settle>;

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
