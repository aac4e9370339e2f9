#include "engine/channel/connection_table.hpp"

#include "engine/amqp/refusals.hpp"

namespace brokersim::engine {

Result<ConnectionId> ConnectionTable::add(Connection& connection) {
  const auto& limit = services_.context.settings.connection_max;
  if (limit && connections_.live() >= *limit) {
    return closing_nothing(
        refuse(ReplyCode::not_allowed,
               on_wire("connection refused: node connection limit ({}) is reached", *limit),
               "the node has its limit of {} connections", *limit));
  }
  const ConnectionId id = connections_.acquire();
  connections_[id] = &connection;
  return id;
}

void ConnectionTable::release(ConnectionId id, RemovalReason fate_of_exclusive_queues) {
  invariant(connections_[id] == nullptr, "a connection keeps its id while it is open");
  services_.queues.erase_owned_by(id, fate_of_exclusive_queues);
  connections_.release(id);
}

std::vector<Connection*> ConnectionTable::open_connections() const {
  std::vector<Connection*> open;
  for (std::uint32_t index = 0; index < connections_.slot_count(); ++index) {
    if (Connection* connection = connections_[ConnectionId{index}]) open.push_back(connection);
  }
  return open;
}

void ConnectionTable::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for_each_channel([&](const Channel& channel) { channel.for_each_copy(visit); });
}

}  // namespace brokersim::engine
