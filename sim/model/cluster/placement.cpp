#include "sim/model/cluster/placement.hpp"

#include <utility>

namespace brokersim::cluster {

void Placement::deleted() {
  set_available(true);
  is_deleted_ = true;
}

void Placement::set_available(bool is_available) {
  if (std::exchange(is_available_, is_available) == is_available) return;
  if (!is_exclusive_) context_.observer.availability_changed(queue_, is_available);
  if (is_available) context_.state.resume_dead_letters();
}

Session* QueueHost::find_session(std::uint32_t number, std::uint32_t generation) const {
  Session& session = context_.state.session(number);
  return session.generation() == generation ? &session : nullptr;
}

void QueueHost::carry_commands(Session& session, std::uint64_t count, std::uint64_t bytes,
                               bool is_resent) {
  const Arrival arrival{
      count, bytes, session.number(), session.generation(), address_for(session), is_resent};
  context_.fabric.send(session.node(), arrival.to,
                       packet<&QueueHost::commands_arrived>(this, arrival));
}

void QueueHost::commands_arrived(const Arrival& arrival) {
  const Session* session = find_session(arrival.session, arrival.generation);
  if (session != nullptr && !session->is_dismissed()) receive(arrival);
}

void QueueHost::carry_notices(Session& session, std::uint64_t count) {
  const Arrival arrival{
      .count = count, .session = session.number(), .generation = session.generation()};
  context_.fabric.send(node_, session.node(), packet<&QueueHost::notices_arrived>(this, arrival));
}

void QueueHost::notices_arrived(const Arrival& arrival) const {
  if (Session* session = find_session(arrival.session, arrival.generation)) {
    session->hear(arrival.count);
  }
}

void QueueHost::publish_sent(const Session& session) {
  if (address_for(session) != session.node()) ++context_.meters[session.node()].forwarded;
}

void QueueHost::delivery_sent(NodeId to) {
  if (node_ != to) ++context_.meters[node_].forwarded;
}

void QueueHost::abandon_sessions_of(NodeId node) const {
  for (Session* session : sessions()) {
    if (session->node() == node && !session->is_abandoned()) session->abandon();
  }
}

void QueueHost::end_sessions() const {
  for (Session* session : sessions()) {
    const bool needs_dismissal = !session->is_dismissed();
    if (!session->is_abandoned()) session->sever(engine::Loss::queue_deleted);
    if (needs_dismissal) session->dismiss();
  }
}

}  // namespace brokersim::cluster
