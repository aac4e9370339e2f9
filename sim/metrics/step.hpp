#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/core/time.hpp"

namespace brokersim {

/// One thing that happened to one message. The texts last only for the call.
struct Step {
  Time at = 0;
  std::string_view what;

  // The message.
  std::string_view producer;
  std::uint32_t producer_instance = 0;
  std::uint64_t sequence = 0;
  /// For a child, the entry of `publishes` that made it.
  std::string_view child_of;
  /// A small number that no other live message has, not even its parent or child.
  std::uint32_t record = 0;

  // Where; each may be empty.
  std::string_view exchange;
  std::string_view queue;
  std::string_view consumer;
  std::uint32_t consumer_instance = 0;
  /// The shovel or federation link that forwards it.
  std::string_view relay;
};

using StepListener = std::function<void(const Step&)>;

}  // namespace brokersim
