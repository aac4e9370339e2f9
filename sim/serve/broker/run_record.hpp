#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/model/simulation.hpp"
#include "sim/serve/broker/served_results.hpp"

namespace brokersim::serve {

/// Keeps the results of a run whose length and topology are not known beforehand. Its size is
/// bounded: samples get longer as time passes, and only so many queues get meters of their own.
class RunRecord {
 public:
  /// Makes room for what real clients will declare, so that no meter ever moves.
  static void make_room(Meters& meters);

  RunRecord(Scenario scenario, Simulation& simulation);

  QueueMeters& meters_of_queue(const std::string& vhost, const engine::QueueDeclaration& queue);
  ExchangeMeters& meters_of_exchange(const std::string& vhost, const std::string& name);
  void note_publish(engine::VhostId vhost, const engine::Message& message);
  void note_entry(const TimelineEntry& entry) { scenario_.timeline.push_back(entry); }
  void note_delivery(QueueId queue) { consumed_.insert(&recorder_.meters_of(queue)); }

  /// Like Simulation::run_until(), with the samples that fall due.
  void run_until(Time end);
  /// The run cannot go on afterwards.
  ServedResults finish();

 private:
  /// A virtual host and a name.
  using Name = std::pair<std::string, std::string>;
  /// The places of meters in their list.
  using Places = std::map<Name, std::size_t>;

  template <typename Group>
  static Group& meters_of(const Name& name, Places& places, std::vector<Group>& all);
  [[nodiscard]] std::vector<TopologyRow> find_links() const;

  /// With the timeline entries that were added.
  Scenario scenario_;
  Simulation& simulation_;
  Recorder& recorder_;
  engine::Broker& engine_;
  Duration interval_;
  Time sampled_until_ = 0;
  Places queues_;
  Places exchanges_;
  /// A virtual host, an exchange and, for the default exchange, a queue.
  std::set<std::tuple<engine::VhostId, std::string, std::string>> published_;
  std::set<const QueueMeters*> consumed_;
};

}  // namespace brokersim::serve
