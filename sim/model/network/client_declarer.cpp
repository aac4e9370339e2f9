#include "sim/model/network/client_declarer.hpp"

#include <algorithm>
#include <utility>

namespace brokersim {

ClientDeclarer::ClientDeclarer(Declarations declarations, std::uint32_t instance)
    : own_(std::move(declarations)) {
  if (instance > 0) rename_exclusive_queues(instance);
  for (const ExchangeSpec& spec : own_.topology.exchanges) methods_.emplace_back(spec.declaration);
  for (const QueueSpec& spec : own_.topology.queues) methods_.emplace_back(spec.declaration);
  for (const BindingSpec& spec : own_.topology.bindings) {
    methods_.emplace_back(engine::Bind{spec.binding});
  }
}

/// Instances that shared the name of an exclusive queue would lock each other out.
void ClientDeclarer::rename_exclusive_queues(std::uint32_t instance) {
  for (QueueSpec& queue : own_.topology.queues) {
    if (!queue.declaration.exclusive) continue;
    const std::string name = queue.declaration.name + "#" + std::to_string(instance);
    for (BindingSpec& spec : own_.topology.bindings) {
      engine::Binding& binding = spec.binding;
      if (binding.destination_type == engine::DestinationType::queue &&
          binding.destination == queue.declaration.name) {
        binding.destination = name;
      }
    }
    queue.declaration.name = name;
  }
}

const QueueSpec* ClientDeclarer::queue(const std::string& id) const {
  const auto found = std::ranges::find(own_.topology.queues, id, &QueueSpec::id);
  return found == own_.topology.queues.end() ? nullptr : &*found;
}

}  // namespace brokersim
