#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/endpoint.hpp"
#include "sim/scenario/spec/client.hpp"

namespace brokersim {

/// The topology that one client instance declares.
class ClientDeclarer {
 public:
  ClientDeclarer(Declarations declarations, std::uint32_t instance);

  [[nodiscard]] Declarations::When when() const { return own_.when; }
  [[nodiscard]] const Topology& topology() const { return own_.topology; }
  /// Each takes a round trip.
  [[nodiscard]] const std::vector<engine::Method>& methods() const { return methods_; }
  /// This instance's version of the queue, or null if it does not declare it.
  [[nodiscard]] const QueueSpec* queue(const std::string& id) const;

 private:
  void rename_exclusive_queues(std::uint32_t instance);

  Declarations own_;
  std::vector<engine::Method> methods_;
};

}  // namespace brokersim
