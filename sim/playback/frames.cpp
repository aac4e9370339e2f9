#include "sim/playback/frames.hpp"

#include <algorithm>
#include <cmath>

namespace brokersim::playback {
namespace {

double sum_of(Count count) { return static_cast<double>(count); }

}  // namespace

Json short_number(double value) {
  if (!std::isfinite(value)) return nullptr;
  if (std::abs(value) >= 100 || std::abs(value) < 1e-9) return std::llround(value);
  const double scale = std::pow(10, 2 - std::floor(std::log10(std::abs(value))));
  const double rounded = std::round(value * scale) / scale;
  return rounded == std::trunc(rounded) ? Json(std::llround(rounded)) : Json(rounded);
}

void FrameRecorder::crossed(std::size_t edge) {
  if (edge >= edges_.size()) edges_.resize(edge + 1);
  ++edges_[edge].first;
}

void FrameRecorder::buffer_changed(const Stop& place, int change) {
  if (place.instance >= instances_) return;
  std::vector<Instance>& instances = parts_[place.part].instances;
  if (place.instance >= instances.size()) instances.resize(place.instance + 1);
  instances[place.instance].buffered.add(change, place.at);
  if (change > 0) ++instances[place.instance].received;
}

double FrameRecorder::area(Level level) const {
  level.bring_up_to(now_);
  return level.area() / kSecond;
}

void FrameRecorder::read(Column& column, double sum) const {
  const double value = (sum - std::exchange(column.last, sum)) / frame_s_;
  if (value == 0) return;
  column.values.resize(frame_);
  column.values.push_back(static_cast<float>(value));
}

void FrameRecorder::read(Columns& columns,
                         std::initializer_list<std::pair<std::string_view, double>> sums) const {
  for (const auto& [name, sum] : sums) {
    if (sum == 0) continue;
    const auto found = std::ranges::find(columns, name, &Columns::value_type::first);
    read(found != columns.end() ? found->second : columns.emplace_back(name, Column()).second, sum);
  }
}

void FrameRecorder::end_frame(Time now, const Meters& meters) {
  now_ = now;
  for (auto& [count, column] : edges_) read(column, sum_of(count));
  double backlog = 0;
  Count offered = 0;
  Count completed = 0;
  auto part = parts_.begin();
  for (const ProducerMeters& producer : meters.producers) {
    offered += producer.generated;
    completed += producer.completed;
    backlog += area(producer.waiting);
    read(part++->columns,
         {{"waiting", area(producer.waiting)}, {"blocked", area(producer.blocked_instances)}});
  }
  for (const ExchangeMeters& exchange : meters.exchanges)
    read(part++->columns,
         {{"unroutable", sum_of(exchange.unroutable)}, {"delayed", area(exchange.delayed)}});
  for (const QueueMeters& queue : meters.queues) {
    if (!queue.is_stream) backlog += area(queue.ready);
    read(part++->columns, {{"ready", area(queue.ready)},
                           {"unacked", area(queue.unacked)},
                           {"unavailable", area(queue.unavailable)},
                           {"dropped", sum_of(queue.expired + queue.dropped + queue.rejected)},
                           {"lost", sum_of(queue.lost.count)}});
  }
  for (const ConsumerMeters& consumer : meters.consumers) {
    backlog += area(consumer.buffered);
    read_consumer(*part++, consumer);
  }
  for (const std::vector<RelayMeters>* relays : {&meters.shovels, &meters.federation}) {
    for (const RelayMeters& relay : *relays)
      read(part++->columns, {{"held", area(relay.held)}, {"down", area(relay.down)}});
  }
  for (const ReaderMeters& reader : meters.readers) {
    // The lag includes what waits in the reader's buffer.
    const auto own = std::ranges::find(meters.consumers, reader.id, &ConsumerMeters::id);
    backlog += area(reader.lag) - area(own->buffered);
    read(parts_[graph_.part("consumers." + reader.id)].columns, {{"lag", area(reader.lag)}});
  }
  nodes_.resize(meters.nodes.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const NodeMeters& node = meters.nodes[index];
    read(nodes_[index], {{"memory_bytes", area(node.memory_bytes)},
                         {"connections", area(node.connections)},
                         {"alarm", area(node.alarm)}});
  }
  read(offered_, sum_of(offered));
  read(completed_, sum_of(completed));
  read(backlog_, backlog);
  ++frame_;
}

void FrameRecorder::read_consumer(Part& part, const ConsumerMeters& consumer) {
  part.instances.resize(
      std::max(part.instances.size(), std::min(instances_, consumer.workers.size())));
  double workers = 0;
  double busy = 0;
  for (std::size_t index = 0; index < consumer.workers.size(); ++index) {
    const double present = area(consumer.workers[index].present);
    const double at_work = area(consumer.workers[index].busy);
    workers += present;
    busy += at_work;
    if (index >= instances_) continue;
    Instance& instance = part.instances[index];
    read(instance.columns, {{"workers", present},
                            {"busy", at_work},
                            {"buffered", area(instance.buffered)},
                            {"received", sum_of(instance.received)}});
  }
  read(part.columns, {{"count", area(consumer.instances)},
                      {"workers", workers},
                      {"busy", busy},
                      {"buffered", area(consumer.buffered)},
                      {"completed", sum_of(consumer.completed)},
                      {"failed", sum_of(consumer.failed)}});
}

Json FrameRecorder::json_of(const Column& column) {
  Json values = Json::array();
  for (const float value : column.values) values.push_back(short_number(value));
  return values;
}

Json FrameRecorder::json_of(const Columns& columns) {
  Json object = Json::object();
  for (const auto& [name, column] : columns) object[std::string(name)] = json_of(column);
  return object;
}

Json FrameRecorder::totals() const {
  return {{"offered", json_of(offered_)},
          {"throughput", json_of(completed_)},
          {"backlog", json_of(backlog_)}};
}

Json FrameRecorder::edges() const {
  Json edges = Json::array();
  for (std::size_t edge = 0; edge < graph_.edges().size(); ++edge)
    edges.push_back(edge < edges_.size() ? json_of(edges_[edge].second) : Json::array());
  return edges;
}

Json FrameRecorder::parts(const Scenario& scenario) const {
  // Inserting by key would search all earlier keys each time.
  Json::object_t parts;
  parts.reserve(parts_.size() + nodes_.size());
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Json part = json_of(parts_[index].columns);
    for (const Instance& instance : parts_[index].instances) {
      Json series = json_of(instance.columns);
      for (const char* name : {"workers", "busy", "buffered", "received"})
        series.emplace(name, Json::array());
      part["instances"].push_back(std::move(series));
    }
    parts.emplace_back(graph_.parts()[index].path, std::move(part));
  }
  for (std::size_t index = 0; index < nodes_.size(); ++index)
    parts.emplace_back("nodes." + scenario.cluster.nodes[index].id, json_of(nodes_[index]));
  return parts;
}

}  // namespace brokersim::playback
