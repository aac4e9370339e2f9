#include "sim/model/relay/dialler.hpp"

namespace brokersim::relay {

Dialler::Dialler(ClientServices& services, SimulatedBroker& broker, Wan& wan)
    : broker_(broker),
      wan_(wan),
      key_(services.key),
      network_({services.environment, services.scheduler, services.recorder, services.messages,
                services.tasks, services.hints, services.network.services().warn,
                std::bind_front(&Dialler::endpoint_for, this)},
               services.names, services.key) {}

Line& Dialler::line_for(SiteId from, const RelayEnd& end, const std::string& path) {
  Entry& entry = entries_[&end.client];
  entry.from = from;
  entry.end = &end;
  entry.line.connection = &network_.connection(end.client, path, 0);
  return entry.line;
}

engine::Endpoint& Dialler::endpoint_for(Connection& connection, const ClientSpec& client,
                                        std::uint32_t instance) {
  Entry& entry = entries_.at(&client);
  WanConnection* across =
      entry.from != entry.end->site
          ? &wan_.connect(connection, entry.from, *entry.end, key_.with(connection.subject()))
          : nullptr;
  const SimulatedBroker::Way way = broker_.way_for(
      connection, client, instance,
      across != nullptr ? static_cast<engine::EndpointClient&>(*across) : connection,
      [&](engine::EndpointClient& listener) -> engine::EndpointClient& {
        return entry.line.messages.emplace(broker_.engine().names(), listener);
      });
  entry.line.node = way.node;
  entry.line.across = across;
  if (across == nullptr) return way.endpoint;
  across->lead_to(way.endpoint, way.reads_socket);
  return *across;
}

}  // namespace brokersim::relay
