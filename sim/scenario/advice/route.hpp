#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/explanation.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

struct RouteQuestion {
  /// An id or a name.
  std::string exchange;
  std::string key;
  /// Each is `NAME=VALUE`, with the value in YAML.
  std::vector<std::string> headers;
  std::optional<std::string> vhost;
};

/// Parts are known by their paths, such as `queues.work`.
struct RouteAnswer {
  struct Step {
    /// Empty for the default exchange, and for one that does not exist.
    std::string from;
    /// Empty where no binding matches.
    std::string to;
    bool is_alternate = false;
    std::string reason;
  };

  std::vector<Step> steps;
  std::vector<std::string> queues;
  std::string verdict;
  /// All of it, for a person.
  std::string text;
};

/// Where the message goes, hop by hop, or why it goes nowhere. Throws InputError.
RouteAnswer explain_route(const Scenario& scenario, const RouteQuestion& question);
inline std::string describe_route(const Scenario& scenario, const RouteQuestion& question) {
  return explain_route(scenario, question).text;
}

/// A clause about a hop that passes the message to nothing.
std::string why_nowhere(const engine::Hop& hop, const std::string& key);

}  // namespace brokersim
