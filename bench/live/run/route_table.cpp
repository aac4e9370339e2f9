#include "bench/live/run/route_table.hpp"

#include <utility>

namespace brokersim::live {

const Destination& RouteTable::destination(const std::string& vhost,
                                           const engine::Message& message) {
  Destination& found =
      destinations_[{message.exchange, message.routing_key, message.properties.get()}];
  if (found.revision == 0) {
    const engine::Broker& ids = services_.names;
    const Names& names = plan_.names();
    found.exchange = names.real_exchange(vhost, ids.name_of(message.exchange));
    found.routing_key = names.real_key(vhost, ids.name_of(message.routing_key));
    found.properties = message.properties;
    if (message.properties) found.headers = names.real_headers(vhost, message.properties->headers);
  }
  if (std::exchange(found.revision, plan_.revision()) != plan_.revision()) {
    found.queues = route(vhost, message);
  }
  return found;
}

std::vector<QueueId> RouteTable::route(const std::string& vhost, const engine::Message& message) {
  engine::Broker& ids = services_.names;
  engine::Broker& local_broker = plan_.local_broker();
  const engine::Message local{.exchange = local_broker.exchange_id(local_broker.vhost(vhost),
                                                                   ids.name_of(message.exchange)),
                              .routing_key = local_broker.intern(ids.name_of(message.routing_key)),
                              .properties = message.properties};
  std::vector<QueueId> reached = local_broker.explain_route(local).queues;
  for (QueueId& id : reached) id = ids.queue_id(ids.vhost(vhost), local_broker.name_of(id));
  return reached;
}

std::vector<QueueId> RouteTable::dead_letter_queues(QueueId id, engine::Message message) {
  const auto settings = settings_of(id);
  if (!settings || !settings->dead_letter_exchange) return {};
  engine::Broker& ids = services_.names;
  const std::string& vhost = queue(id).vhost;
  message.exchange = ids.exchange_id(ids.vhost(vhost), *settings->dead_letter_exchange);
  if (const auto& key = settings->dead_letter_routing_key) message.routing_key = ids.intern(*key);
  return destination(vhost, message).queues;
}

const std::map<QueueId, RealQueue>& RouteTable::queues() {
  for (const QueueSpec& spec : services_.queues.inventory().queues()) {
    for (const QueueId id : services_.queues.called(spec.id)) {
      if (queues_.contains(id)) continue;
      const std::string name(services_.names.name_of(id));
      queues_[id] = {spec.vhost, name, plan_.names().real(spec.vhost, name)};
    }
  }
  return queues_;
}

RealQueue& RouteTable::queue(QueueId id) {
  if (!queues_.contains(id)) queues();
  return queues_.at(id);
}

std::optional<engine::QueueSettings> RouteTable::settings_of(QueueId id) {
  engine::Broker& local_broker = plan_.local_broker();
  const RealQueue& real = queue(id);
  return local_broker.settings_of(local_broker.queue_id(local_broker.vhost(real.vhost), real.name));
}

void RouteTable::unsubscribed(QueueId id) {
  if (--queue(id).consumers > 0) return;
  if (const auto settings = settings_of(id); settings && settings->auto_delete) remove(id);
}

void RouteTable::remove(QueueId id) {
  RealQueue& real = queue(id);
  real.was_purged = true;
  plan_.remove_queue(real.vhost, real.name);
}

}  // namespace brokersim::live
