#include "sim/serve/broker/lone_node.hpp"

namespace brokersim::serve {

NodeState LoneNode::state() const {
  if (power_cuts_ + freezes_ > 0) return NodeState::silent;
  return outages_ + drains_ > 0 ? NodeState::down : NodeState::running;
}

LoneNode::Undo LoneNode::inject(NodeFault::Kind kind, engine::NodeId /*node*/) {
  using Kind = NodeFault::Kind;
  if (kind == Kind::freeze) return while_alive(freezes_);
  if (kind == Kind::drain) {
    on_loss_(ConnectionLoss::drain);
    return while_alive(drains_);
  }
  ++deaths_;
  freezes_ = drains_ = 0;
  std::uint32_t& count = kind == Kind::power_off ? power_cuts_ : outages_;
  ++count;
  on_loss_(kind == Kind::stop ? ConnectionLoss::stop : ConnectionLoss::crash);
  return [&count] { --count; };
}

LoneNode::Undo LoneNode::while_alive(std::uint32_t& count) {
  if (outages_ + power_cuts_ > 0) return [] {};
  ++count;
  return [this, &count, deaths = deaths_] { count -= deaths == deaths_ ? 1 : 0; };
}

LoneNode::Undo LoneNode::raise_alarm(NodeAlarm::Kind kind, engine::NodeId /*node*/) {
  std::uint32_t& count = alarms_.at(static_cast<std::size_t>(kind));
  ++count;
  return [&count] { --count; };
}

}  // namespace brokersim::serve
