#pragma once

#include <optional>

#include "sim/cli/simulation_options.hpp"
#include "sim/results/event_log.hpp"
#include "sim/results/result_folder.hpp"
#include "sim/terminal/text.hpp"

namespace brokersim::cli {

/// Where a command's results go. It is made before the run, so that bad options and folders are
/// refused at once.
class CommandOutput {
 public:
  /// --follow has to name a producer of one of the plans.
  CommandOutput(const OutputOptions& options, const PlanList& plans);

  /// For a person: standard output, or standard error under --json.
  Page& page() { return page_; }
  /// Null without -o.
  ResultFolder* folder() { return folder_ ? &*folder_ : nullptr; }

  /// Prints the summary under --json, traces the plans, and publishes and plots the folder with
  /// whatever else is in its draft.
  void deliver(Summary summary, const PlanList& plans);

 private:
  void plot_and_say_where(bool has_runs);

  const OutputOptions& options_;
  Page page_;
  std::optional<MessageFilter> followed_;
  std::optional<ResultFolder> folder_;
};

}  // namespace brokersim::cli
