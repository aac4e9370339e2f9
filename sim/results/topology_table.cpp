#include "sim/results/topology_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sim/model/inventory.hpp"
#include "sim/results/output_file.hpp"
#include "sim/results/tables.hpp"
#include "sim/scenario/address_keys.hpp"
#include "sim/scenario/advice/routing_probe.hpp"

namespace brokersim {
namespace {

class RowFinder {
 public:
  explicit RowFinder(const Scenario& scenario) : scenario_(scenario), probe_(scenario_) {
    const Inventory inventory(scenario_);
    for (const ExchangeSpec& exchange : inventory.exchanges()) {
      exchanges_[{exchange.vhost, exchange.declaration.name}] = "exchanges." + exchange.id;
    }
    for (const QueueSpec& queue : inventory.queues()) {
      queues_[{queue.vhost, queue.declaration.name}] = "queues." + queue.id;
    }
  }

  std::vector<TopologyRow> rows() && {
    for (const ProducerSpec& producer : scenario_.producers) add_producer(producer);
    for (const auto& [vhost, binding, origin] : probe_.topology().bindings) {
      const bool to_queue = binding.destination_type == engine::DestinationType::queue;
      add(exchanges_[{vhost, binding.source}],
          (to_queue ? queues_ : exchanges_)[{vhost, binding.destination}], "binding",
          binding.routing_key, origin);
    }
    for (const ExchangeSpec& exchange : probe_.topology().exchanges) add_alternate(exchange);
    for (const RoutingProbe::Queue& queue : probe_.queues()) add_dead_letters(queue);
    for (const ConsumerSpec& consumer : scenario_.consumers) add_consumer(consumer);
    for (const RelaySpec& relay : scenario_.relays) add_relay(relay);
    return std::move(rows_);
  }

 private:
  /// From a virtual host and a name. Empty for what the scenario does not have.
  using Paths = std::map<std::pair<std::string, std::string>, std::string>;

  void add(const std::string& from, const std::string& to, const char* kind,
           const std::string& key = "", const Origin& origin = {}) {
    if (!from.empty() && !to.empty()) rows_.push_back({from, to, kind, key, origin});
  }

  /// The default exchange is left out: it leads straight to the queues that the keys name.
  void add_sending(const std::string& from, const std::string& vhost, const std::string& exchange,
                   const std::vector<std::string>& keys, const char* kind) {
    if (!exchange.empty()) {
      add(from, exchanges_[{vhost, exchange}], kind, keys.size() == 1 ? keys.front() : "");
      return;
    }
    for (const std::string& key : keys) {
      if (const auto queue = queues_.find({vhost, key}); queue != queues_.end()) {
        add(from, queue->second, kind);
      }
    }
  }

  void add_producer(const ProducerSpec& producer) {
    const auto* replayed = std::get_if<Replayed>(&producer.schedule);
    const bool has_own_keys = replayed != nullptr && !replayed->trace->routing_keys.empty();
    add_sending("producers." + producer.client.id, producer.client.vhost, producer.message.exchange,
                has_own_keys ? replayed->trace->routing_keys : producer.message.routing_key.keys,
                "publish");
  }

  void add_alternate(const ExchangeSpec& exchange) {
    const std::string& name = exchange.declaration.name;
    const RoutingProbe::Route route = probe_.route(exchange.vhost, name, "");
    if (route.hops.empty() || !route.hops.front().alternate) return;
    add(exchanges_[{exchange.vhost, name}],
        exchanges_[{exchange.vhost, *route.hops.front().alternate}], "alternate");
  }

  void add_dead_letters(const RoutingProbe::Queue& queue) {
    if (!queue.settings.dead_letter_exchange) return;
    std::vector<std::string> keys;
    if (const auto& key = queue.settings.dead_letter_routing_key) keys.push_back(*key);
    add_sending("queues." + queue.spec->id, queue.spec->vhost, *queue.settings.dead_letter_exchange,
                keys, "dead-letter");
  }

  void add_consumer(const ConsumerSpec& consumer) {
    const std::string path = "consumers." + consumer.client.id;
    const std::string& vhost = consumer.client.vhost;
    for (const std::string& queue : consumer.queues) add("queues." + queue, path, "consume");
    for (const MessageSpec& child : consumer.publishes) {
      add_sending(path, vhost, child.exchange, child.routing_key.keys, "publish");
    }
    const auto add_address = [&](const Address& address, const char* kind) {
      std::vector<std::string> keys = keys_of(address, consumer, scenario_);
      if (keys.empty()) keys.emplace_back();
      add_sending(path, vhost, address.exchange, keys, kind);
    };
    if (consumer.retry && consumer.retry->via_using == RetrySpec::Using::due_in) {
      for (const std::string& queue : consumer.queues) add(path, "queues." + queue, "retry");
    } else if (consumer.retry && consumer.retry->via) {
      add_address(*consumer.retry->via, "retry");
    }
    if (consumer.give_up) add_address(consumer.give_up->park, "give-up");
  }

  void add_relay(const RelaySpec& relay) {
    add("queues." + relay.source_queue_id, relay.path(), "consume");
    const RelayEnd& to = relay.destination;
    const std::vector keys{to.routing_key.value_or("")};
    if (to.exchange)
      return add_sending(relay.path(), to.client.vhost, *to.exchange, keys, "publish");
    // Each message goes to an exchange of the name that it came through.
    for (const RoutingProbe::Queue& queue : probe_.queues()) {
      if (queue.spec->id != relay.source_queue_id) continue;
      add_sending(relay.path(), to.client.vhost, "", {queue.spec->declaration.name}, "publish");
      for (const engine::Binding* binding : queue.bindings) {
        add_sending(relay.path(), to.client.vhost, binding->source, keys, "publish");
      }
    }
  }

  const Scenario& scenario_;
  RoutingProbe probe_;
  Paths exchanges_, queues_;
  std::vector<TopologyRow> rows_;
};

}  // namespace

std::vector<TopologyRow> topology_rows(const Scenario& scenario) {
  return RowFinder(scenario).rows();
}

void write_topology_table(const std::filesystem::path& folder, const PlanList& plans,
                          const std::vector<TopologyRow>& observed) {
  OutputFile file(folder / "topology.csv");
  file.write("run,source,target,kind,routing_key\n");
  for (std::size_t index = 0; index < plans.count; ++index) {
    const RunPlan plan = plans.at(index);
    std::vector<TopologyRow> rows = topology_rows(plan.scenario);
    for (const TopologyRow& row : observed) {
      if (std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
    }
    for (const TopologyRow& row : rows) {
      file.write(fmt::format("{},{},{},{},{}\n", csv_text(plan.name), csv_text(row.source),
                             csv_text(row.target), row.kind, csv_text(row.routing_key)));
    }
  }
  file.close();
}

}  // namespace brokersim
