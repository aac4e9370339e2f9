#include "sim/serve/broker/served_broker.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/model/inventory.hpp"
#include "sim/serve/broker/real_time.hpp"
#include "sim/serve/broker/served_run.hpp"

namespace brokersim::serve {
namespace {

constexpr std::int64_t kDefaultMemoryLimit = 1'000'000'000;
constexpr Duration kFirstSampleInterval = 10 * kMillisecond;

using Listeners = std::vector<std::function<void()>>;

void tell(const Listeners& listeners) {
  for (const auto& listener : listeners) listener();
}

bool mentions(const YamlNode& node, const std::string& text) {
  return node.is(text) || std::ranges::any_of(node.children, [&](const YamlNode& child) {
           return mentions(child, text);
         });
}

bool has_delayed_exchange(const Scenario& scenario) {
  return std::ranges::count(Inventory(scenario).exchanges(), "x-delayed-message",
                            [](const ExchangeSpec& spec) { return spec.declaration.type; }) > 0;
}

}  // namespace

struct ServedBroker::Parts {
  Parts(boost::asio::io_context& io, ScenarioFile served, const ServeSettings& settings)
      : file(std::move(served)),
        memory_limit(settings.memory_limit.value_or(kDefaultMemoryLimit)),
        keeps_results(settings.keeps_results),
        has_delay_plugin(settings.has_delay_plugin || has_delayed_exchange(scenario)),
        clock(io, [this] { tell(on_node_change); }) {
    if (!file.states("sample_interval")) scenario.sample_interval = kFirstSampleInterval;
  }

  void begin() {
    epoch = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    run =
        std::make_unique<ServedRun>(scenario, epoch, memory_limit, keeps_results, has_delay_plugin);
    clock.follow(run.get());
  }

  ServedRun& current() {
    clock.enter();
    return *run;
  }

  ScenarioFile file;
  Scenario scenario = file.load();
  std::int64_t memory_limit;
  bool keeps_results;
  bool has_delay_plugin;
  Time epoch = 0;
  Listeners on_node_change;
  Listeners on_reset;
  RealTime clock;
  std::unique_ptr<ServedRun> run;
};

ServedBroker::ServedBroker(boost::asio::io_context& io, const ScenarioFile& file,
                           const ServeSettings& settings)
    : parts_(std::make_unique<Parts>(io, file, settings)) {
  parts_->begin();
}

ServedBroker::~ServedBroker() = default;

const Scenario& ServedBroker::scenario() const { return parts_->scenario; }
engine::Broker& ServedBroker::engine() { return parts_->current().engine(); }
Time ServedBroker::now() const { return parts_->current().now(); }
bool ServedBroker::has_delay_plugin() const { return parts_->has_delay_plugin; }

Time ServedBroker::epoch() const { return parts_->epoch; }
RealTime& ServedBroker::clock() { return parts_->clock; }

std::string ServedBroker::vhost_at(NodeId node, const std::string& vhost) const {
  return engine_vhost({scenario().cluster.nodes[node].site, vhost}, scenario().sites);
}

ConnectionHandle ServedBroker::connect(RealClient& client, NodeId node) {
  return parts_->current().connect(client, node, [&clock = parts_->clock] { clock.enter(); });
}

std::shared_ptr<const Payload> ServedBroker::payload_of(const engine::Message& message) {
  return parts_->run->messages().payload_of(message);
}

bool ServedBroker::await(const std::function<bool()>& is_answered) {
  return is_answered() || parts_->clock.await(is_answered);
}

NodeState ServedBroker::state_of(NodeId node) const { return parts_->run->state_of(node); }
bool ServedBroker::blocks_publishers(NodeId node) const {
  return parts_->run->blocks_publishers(node);
}

bool ServedBroker::has_alarm(NodeAlarm::Kind kind, NodeId node) const {
  return parts_->run->has_alarm(kind, node);
}
std::int64_t ServedBroker::memory_used() const { return parts_->run->messages().memory_bytes(); }
std::int64_t ServedBroker::memory_limit() const { return parts_->memory_limit; }

NodeId ServedBroker::node_of(engine::QueueId queue) const {
  const cluster::QueueHost* host = parts_->run->host_of(queue);
  return host != nullptr ? host->node() : 0;
}

std::vector<NodeId> ServedBroker::members_of(engine::QueueId queue) const {
  const cluster::QueueHost* host = parts_->run->host_of(queue);
  return host != nullptr ? host->holders() : std::vector<NodeId>{0};
}

bool ServedBroker::is_available(engine::QueueId queue) const {
  const cluster::QueueHost* host = parts_->run->host_of(queue);
  return host == nullptr || host->placement().is_available();
}

void ServedBroker::on_node_change(std::function<void()> listener) {
  parts_->on_node_change.push_back(std::move(listener));
}

void ServedBroker::on_reset(std::function<void()> listener) {
  parts_->on_reset.push_back(std::move(listener));
}

void ServedBroker::add_to_timeline(const YamlNode& entries) {
  ServedRun& run = parts_->current();
  std::map<std::string, QueueId> named = run.real_queues();
  if (!mentions(entries, "queues.*")) {
    std::erase_if(named,
                  [&](const auto& one) { return !mentions(entries, "queues." + one.first); });
  }
  std::vector<std::string> ids;
  for (const auto& [id, queue] : named) ids.push_back(id);
  std::vector<TimelineEntry> timeline = parts_->file.with_timeline(entries, ids).load().timeline;
  for (const auto& [id, queue] : named) run.let_timeline_name(id, queue);
  for (TimelineEntry& entry : timeline) run.add_to_timeline(std::move(entry));
  parts_->clock.step();
}

void ServedBroker::reset() {
  parts_->clock.follow(nullptr);
  parts_->run->close_connections();
  parts_->begin();
  tell(parts_->on_reset);
  tell(parts_->on_node_change);
}

ServedResults ServedBroker::finish() {
  parts_->clock.follow(nullptr);
  return parts_->run->finish();
}

}  // namespace brokersim::serve
