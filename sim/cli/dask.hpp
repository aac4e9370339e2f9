#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sim/results/point_store.hpp"
#include "sim/results/sweep_label.hpp"

namespace brokersim::cli {

struct DaskSweep {
  std::string scheduler;
  PortableScenario scenario;
  SweepLabel label;
  std::size_t grid_size = 0;
  std::vector<std::size_t> points;
  /// The number of threads that each point uses.
  unsigned threads = 1;
};

/// Has a Dask cluster run the points, and stores each as it comes back.
void run_on_dask(const DaskSweep& sweep, PointStore& store);

}  // namespace brokersim::cli
