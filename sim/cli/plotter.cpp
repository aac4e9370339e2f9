#include "sim/cli/plotter.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "sim/cli/python.hpp"
#include "sim/cli/shipped_files.hpp"

namespace brokersim::cli {
namespace {

/// `command` is the one that draws the same again.
void run_plotter(std::string script, std::vector<std::string> arguments, std::string_view command) {
  run_python({.script = std::move(script),
              .arguments = std::move(arguments),
              .on_line = [](std::string_view line) { fmt::print(stderr, "{}\n", line); },
              .needs = fmt::format("matplotlib. Install it (on Debian or Ubuntu: apt-get install "
                                   "python3-matplotlib python3-jinja2), then run `brokersim {}` on "
                                   "the result folder",
                                   command)});
}

}  // namespace

void draw_plots(ResultFolder& folder) {
  // The report holds the page's picture.
  setenv("BROKERSIM_PAGE", shipped_page().c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no reader
  run_plotter("plot.py", {folder.path(), folder.draft()}, "plot");
  folder.publish_plots();
}

void draw_fit(const std::filesystem::path& folder) { run_plotter("plot_fit.py", {folder}, "fit"); }

}  // namespace brokersim::cli
