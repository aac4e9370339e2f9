// A build without OpenSSL 3 has these in place of the real functions.

#include <stdexcept>

#include "bench/live/live.hpp"

namespace brokersim::live {
namespace {

[[noreturn]] void ask_for_the_library() {
  throw std::runtime_error(
      "this build cannot reach a real broker; that needs Linux and OpenSSL 3. Install it "
      "(libssl-dev on Debian and Ubuntu), and configure and build again");
}

}  // namespace

void check_target(const Target& /*target*/) { ask_for_the_library(); }

void check_playable(const Scenario& /*scenario*/, const Origin& /*file*/) { ask_for_the_library(); }

Duration negotiate_heartbeat(const Target& /*target*/, Duration /*wanted*/) {
  ask_for_the_library();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one takes the plan over.
LiveResult play(RunPlan /*plan*/, const Target& /*target*/,
                const std::function<void(double)>& /*on_progress*/) {
  ask_for_the_library();
}

Calibration calibrate(const Target& /*target*/, Duration /*probing_time*/,
                      const std::function<void(double)>& /*on_progress*/) {
  ask_for_the_library();
}

}  // namespace brokersim::live
