#include "sim/cli/command_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cli/plotter.hpp"
#include "sim/cli/standard_streams.hpp"
#include "sim/playback/playback.hpp"
#include "sim/terminal/answer.hpp"
#include "sim/terminal/message_story.hpp"

namespace brokersim::cli {

namespace {

Page page_for(const OutputOptions& options) {
  if (options.output || options.review.junit || options.review.markdown) outlive_standard_streams();
  return Page(options.json ? stderr : stdout);
}

}  // namespace

CommandOutput::CommandOutput(const OutputOptions& options, const PlanList& plans)
    : options_(options), page_(page_for(options)) {
  if (options.follow && plans.count > 0) followed_ = MessageFilter::parse(*options.follow, plans);
  options.review.prepare();
  if (!options.output) return;
  folder_.emplace(*options.output, origin_named("-o " + *options.output));
  folder_->require_room_for_results();
  if (options.events) folder_->require_room_for({"events.jsonl"});
  if (options.no_plots) return;
  folder_->require_room_for_plots();
  folder_->require_room_for({playback::kPlaybackFile});
}

void CommandOutput::deliver(Summary summary, const PlanList& plans) {
  if (options_.json || folder_ || options_.review.markdown)
    summary.heading["answer"] = answer_of(summary);
  if (options_.json) format_summary(summary, [](std::string_view text) { fmt::print("{}", text); });
  for (std::size_t index = 0; followed_ && index < plans.count; ++index) {
    print_message_story(page_, plans.at(index), *followed_);
  }
  options_.review.write(summary);
  if (!folder_) return;
  folder_->write_summary(summary);
  if (options_.events) write_event_log(folder_->draft() / "events.jsonl", plans, followed_);
  if (!options_.no_plots && summary.runs > 0 && plans.count > 0) {
    // The report of a sweep shows its first point.
    const bool is_grid = summary.heading.contains("axes");
    playback::write_playback_file(
        folder_->draft(),
        {is_grid ? std::min<std::size_t>(plans.count, 1) : plans.count, plans.at});
  }
  folder_->publish();
  for (const std::filesystem::path& sweep : folder_->unfinished_sweeps()) {
    Page(stderr).item("Kept:", Tone::caution,
                      fmt::format("an unfinished sweep, in {}. Repeat its command to finish it, or "
                                  "delete that folder.",
                                  sweep.string()));
  }
  plot_and_say_where(summary.runs > 0);
}

/// Results are worth having without their plots, so a failure here is only reported.
void CommandOutput::plot_and_say_where(bool has_runs) {
  const std::filesystem::path& folder = folder_->path();
  std::string where = "Results are in " + folder.string();
  static_cast<void>(std::fflush(stdout));
  try {
    if (!options_.no_plots && has_runs) {
      draw_plots(*folder_);
      where += ", and plots in " + (folder / "plots").string();
    }
  } catch (const std::runtime_error& error) {
    Page(stderr).item("No plots:", Tone::caution, error.what());
  }
  if (options_.json) return;
  page_.line();
  page_.line(where);
  if (own_files(folder).contains("report.html"))
    page_.line("The report is " + (folder / "report.html").string());
}

}  // namespace brokersim::cli
