#include "engine/inspector.hpp"

#include <algorithm>
#include <memory>

#include "engine/broker.hpp"
#include "engine/broker_parts.hpp"
#include "engine/channel/connection.hpp"
#include "engine/topology/setting_keys.hpp"

namespace brokersim::engine {
namespace {

template <typename Id>
const History* history_of(const Context& context, Id id) {
  return context.statistics != nullptr ? &context.statistics->of(id) : nullptr;
}

template <typename View, typename Names, typename Find>
std::vector<View> sorted_views(const Names& names, const Find& find) {
  std::vector<View> views;
  for (const auto& [name, id] : names) {
    if (std::optional<View> view = find(name)) views.push_back(std::move(*view));
  }
  std::ranges::sort(views, {}, [](const View& view) -> auto& { return view.declaration->name; });
  return views;
}

}  // namespace

Inspector Broker::inspector() const { return Inspector(*node_); }

void Inspector::keep_statistics() const {
  Context& context = parts_.context;
  parts_.statistics = std::make_unique<Statistics>(parts_.catalog, context.settings.epoch);
  context.statistics = parts_.statistics.get();
  parts_.connections.for_each_channel([&](const Channel& channel) {
    context.statistics->open(channel.id(), channel.caller().vhost);
  });
  Churn& churn = context.statistics->churn;
  churn.connections = parts_.connections.open_connections().size();
  churn.queues = churn.queue_declarations = parts_.catalog.existing_queues().size();
  context.statistics->advance(context.now);
  parts_.catalog.routes().clear();
}

void Inspector::read_levels() const { parts_.statistics->read_levels(); }

Churn Inspector::created() const { return parts_.statistics->churn; }

Churn Inspector::ended() const {
  const Churn all = created();
  return {.connections = all.connections - parts_.connections.open_connections().size(),
          .channels = all.channels - parts_.connections.channels_.live(),
          .queues = all.queues - parts_.catalog.existing_queues().size()};
}

std::vector<std::string> Inspector::vhost_names() const {
  std::vector<std::string> names;
  for (const Vhost& vhost : parts_.catalog.vhosts_) {
    if (vhost.exists) names.push_back(vhost.name);
  }
  return names;
}

std::optional<VhostView> Inspector::vhost(std::string_view name) const {
  const std::optional<VhostId> id = parts_.catalog.find_vhost(name);
  if (!id) return std::nullopt;
  const Vhost& vhost = parts_.catalog[*id];
  VhostView view{.default_queue_type = name_of(vhost.default_queue_type),
                 .history = history_of(parts_.context, *id)};
  for (const auto* kind : {&vhost.policies.ordinary_, &vhost.policies.operators_}) {
    for (const auto& [called, compiled] : *kind) view.policies.push_back(compiled.policy.get());
  }
  return view;
}

std::optional<ExchangeView> Inspector::exchange(std::string_view vhost,
                                                std::string_view name) const {
  Catalog& catalog = parts_.catalog;
  const std::optional<VhostId> home = catalog.find_vhost(vhost);
  const std::optional<ExchangeId> id = home ? catalog.find_exchange(*home, name) : std::nullopt;
  if (!id) return std::nullopt;
  const ExchangeSlot& slot = catalog[*id];
  ExchangeView view{.id = *id,
                    .declaration = &slot.exchange->declaration,
                    .history = history_of(parts_.context, *id)};
  if (const auto policy = catalog[*home].policies.applying_to(slot.name, {}).policy) {
    view.policy = policy->name;
  }
  return view;
}

std::optional<QueueView> Inspector::queue(std::string_view vhost, std::string_view name) const {
  const std::optional<VhostId> home = parts_.catalog.find_vhost(vhost);
  const Queue* queue = home ? parts_.catalog.find_queue(*home, name) : nullptr;
  if (queue == nullptr) return std::nullopt;
  const QueueSlot& slot = parts_.catalog[queue->id()];
  return QueueView{.id = queue->id(),
                   .type = name_of(queue->settings().type),
                   .declaration = &slot.declaration,
                   .settings = &queue->settings(),
                   .consumers = queue->subscriber_count(),
                   .owner = slot.owner,
                   .history = history_of(parts_.context, queue->id())};
}

QueueBytes Inspector::bytes_in(const QueueView& view) const {
  const Queue& queue = *parts_.catalog[view.id].queue;
  QueueBytes bytes{.ready = queue.ready_bytes_};
  queue.for_each_unacked(
      [&](MessageId id) { bytes.unacked += parts_.context.messages[id].envelope.size_bytes; });
  return bytes;
}

std::vector<ExchangeView> Inspector::exchanges(std::string_view vhost) const {
  const std::optional<VhostId> id = parts_.catalog.find_vhost(vhost);
  if (!id) return {};
  return sorted_views<ExchangeView>(parts_.catalog[*id].exchanges,
                                    [&](std::string_view name) { return exchange(vhost, name); });
}

std::vector<QueueView> Inspector::queues(std::string_view vhost) const {
  const std::optional<VhostId> id = parts_.catalog.find_vhost(vhost);
  if (!id) return {};
  return sorted_views<QueueView>(parts_.catalog[*id].queues,
                                 [&](std::string_view name) { return queue(vhost, name); });
}

std::vector<ConnectionView> Inspector::connections() const {
  std::vector<ConnectionView> views;
  for (const Connection* connection : parts_.connections.open_connections()) {
    ConnectionView& view = views.emplace_back(ConnectionView{
        connection->id(), connection->name_, parts_.catalog[connection->vhost()].name,
        connection->node(), connection->opened_at_});
    for (const Channel* channel : connection->channels_) {
      if (channel != nullptr) view.channels.push_back(view_of(*channel));
    }
  }
  return views;
}

ChannelView Inspector::view_of(const Channel& channel) const {
  const Publishing& publishing = channel.publishing_;
  const Deliveries& deliveries = channel.deliveries_;
  ChannelView view{.number = channel.responder().number(),
                   .confirms = publishing.mode_ == Publishing::Mode::confirms,
                   .transactional = publishing.transactional(),
                   .prefetch = channel.prefetch_,
                   .global_prefetch = deliveries.shared_prefetch_.limit,
                   .unacked = deliveries.unacked_.size(),
                   .uncommitted_messages = publishing.uncommitted_.size(),
                   .uncommitted_acks = deliveries.uncommitted_.size(),
                   .history = history_of(parts_.context, channel.id())};
  for (std::size_t at = 0; view.confirms && at < publishing.unconfirmed_.size(); ++at) {
    if (publishing.unconfirmed_[at].answers_due > 0) ++view.unconfirmed;
  }
  deliveries.consumers.for_each([&](const Consumer& consumer) {
    if (!consumer.subscribed || consumer.queue == nullptr) return;
    // In a cluster, the news of a deletion may still be on its way.
    if (parts_.catalog[consumer.queue->id()].queue) view.consumers.push_back(view_of(consumer));
  });
  return view;
}

ConsumerView Inspector::view_of(const Consumer& consumer) const {
  const QueueSlot& slot = parts_.catalog[consumer.queue->id()];
  const bool is_single = slot.queue->settings().single_active_consumer;
  // In a cluster the queue has its own record of a consumer, with the same serial.
  const Consumer* active = slot.queue->sole_consumer();
  return {.tag = consumer.tag,
          .queue = slot.name,
          .no_ack = consumer.no_ack,
          .exclusive = consumer.exclusive,
          .prefetch = consumer.prefetch,
          .priority = consumer.priority,
          .timeout = consumer.queue->consumer_timeout(),
          .has_single_active_queue = is_single,
          .is_active = !is_single || (active != nullptr && active->serial == consumer.serial)};
}

}  // namespace brokersim::engine
