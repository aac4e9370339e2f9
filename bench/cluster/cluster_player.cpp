// Reads a scenario for validate_cluster.py, which runs the nodes. Each message is a line of JSON.
//
//   cluster_player SCENARIO           prints the nodes' settings, their faults and the simulation
//   cluster_player SCENARIO PORT...   plays the clients on those loopback ports

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bench/live/run/cluster_target.hpp"
#include "sim/experiment/runner.hpp"
#include "sim/input/input_error.hpp"
#include "sim/model/inventory.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::live {
namespace {

constexpr std::size_t kMostFaults = 1000;

void tell(const Json& message) { std::cout << on_one_line(message) << '\n' << std::flush; }

/// Adds each time that the entry strikes. It draws as the model's Timeline does.
void add_faults(Json& faults, const TimelineEntry& entry, Random random, const Scenario& scenario) {
  std::uint64_t gaps = 0;
  const auto draw_gap = [&] {
    return entry.every ? to_duration(entry.every->draw(random, gaps++)) : kNever;
  };
  for (Time at = entry.at ? *entry.at : draw_gap();
       at < scenario.duration && faults.size() <= kMostFaults; at += draw_gap()) {
    Json fault{{"label", entry.label},
               {"at", to_seconds(at)},
               {"until", to_seconds(at + entry.length.value_or(kNever))}};
    std::visit(
        [&](const auto& action) {
          if constexpr (requires { action.sides; }) fault["sides"] = action.sides;
          if constexpr (requires { action.queues; }) {
            for (const std::string& id : action.queues) {
              fault["queues"].push_back(Inventory(scenario).queue(id).declaration.name);
            }
          }
          if constexpr (requires { action.nodes; }) {
            fault["nodes"] = entry.every
                                 ? std::vector{action.nodes[random.below(action.nodes.size())]}
                                 : action.nodes;
          }
        },
        entry.action);
    faults.push_back(std::move(fault));
  }
}

Json faults_of(const Scenario& scenario, const Origin& file) {
  Json faults = Json::array();
  const RandomKey key = RandomKey(scenario.seed).with(0U).with("timeline");
  for (std::size_t number = 0; number < scenario.timeline.size(); ++number) {
    const TimelineEntry& entry = scenario.timeline[number];
    if (acts_on_nodes(entry)) add_faults(faults, entry, Random(key.with(number)), scenario);
  }
  if (faults.size() <= kMostFaults) return faults;
  throw InputError(file, fmt::format("real nodes have a limit of {} faults", kMostFaults),
                   "use fewer");
}

std::string rabbitmq_conf(const Scenario& scenario) {
  const BrokerSpec& broker = scenario.broker;
  // The longest heartbeat leaves each client its own.
  std::string lines =
      fmt::format("heartbeat = 65535\nnet_ticktime = {}\nconsumer_timeout = {}\n",
                  scenario.cluster.net_tick_time / kSecond,
                  broker.consumer_timeout.value_or(scenario.duration + kHour) / kMillisecond);
  if (broker.connection_max) lines += fmt::format("connection_max = {}\n", *broker.connection_max);
  if (broker.max_message_bytes) {
    lines += fmt::format("max_message_size = {}\n", *broker.max_message_bytes);
  }
  return lines;
}

void describe(const RunPlan& plan, const Origin& file) {
  const Scenario& scenario = plan.scenario;
  std::vector<std::string> nodes;
  for (const NodeSpec& node : scenario.cluster.nodes) nodes.push_back(node.id);
  const auto& memory_limit = scenario.broker.memory_limit;
  tell({{"nodes", nodes},
        {"warmup", to_seconds(scenario.warmup)},
        {"duration", to_seconds(scenario.duration)},
        {"settings", rabbitmq_conf(scenario)},
        {"memory_limit", memory_limit ? Json(*memory_limit) : Json()},
        {"faults", faults_of(scenario, file)},
        {"simulated", summary_entry(run_all({plan}).front())}});
}

void play_clients(const RunPlan& plan, std::span<const std::string> ports) {
  if (ports.size() != plan.scenario.cluster.nodes.size()) {
    throw InputError(origin_named("PORT"), "the scenario has another number of nodes",
                     "give one port for each");
  }
  ClusterTarget cluster{.on_start = [] { tell("started"); },
                        .on_end =
                            [] {
                              tell("ended");
                              std::string answer;
                              std::getline(std::cin, answer);
                              return Json::parse(answer).get<ClusterTarget::Counts>();
                            }};
  for (const std::string& port : ports) {
    cluster.nodes.push_back(
        {.url = fmt::format("amqp://127.0.0.1:{}", std::stoi(port)), .timeout = 90 * kSecond});
  }
  const ClusterResult result = play_on_cluster(plan, cluster);
  tell({{"real", summary_entry(result.run)}, {"behind_s", to_seconds(result.most_behind)}});
}

void run_player(const std::vector<std::string>& arguments) {
  const Origin file = origin_named(arguments.at(0));
  const RunPlan plan = plan_run(
      ScenarioFile::read(arguments[0]).with({parse_override("replications=20", "cluster_player")}));
  check_playable_on_cluster(plan.scenario, file);
  arguments.size() == 1 ? describe(plan, file)
                        : play_clients(plan, std::span(arguments).subspan(1));
}

}  // namespace
}  // namespace brokersim::live

int main(int argc, char** argv) {
  try {
    brokersim::live::run_player({argv + 1, argv + argc});
    return 0;
  } catch (const brokersim::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "cluster_player: " << error.what() << '\n';
    return 3;
  }
}
