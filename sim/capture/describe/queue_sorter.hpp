#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/capture/observations.hpp"

namespace brokersim::capture {

/// Whether that queue or exchange carries Celery's remote control or events, and no tasks.
bool is_celery_control(std::string_view name);

/// The observed definitions, without the queues that a scenario cannot have.
struct SortedQueues {
  /// What the scenario refers to.
  std::string shared_definitions;
  /// With a queue for each kind of private ones, which belong to one consumer each.
  std::string all_definitions;
  /// For each private queue, the one that stands for it.
  std::map<ObjectName, ObjectName> stand_ins;
  std::vector<std::string> notes;
};

/// Throws InputError if the definitions are damaged.
SortedQueues sort_queues(const Observations& observations);

}  // namespace brokersim::capture
