#include "sim/cli/plotter.hpp"

#include <fmt/format.h>

#include "sim/cli/python.hpp"

namespace brokersim::cli {

void draw_plots(ResultFolder& folder) {
  run_python({.script = "plot.py",
              .arguments = {folder.path(), folder.draft()},
              .on_line = [](std::string_view line) { fmt::print(stderr, "{}\n", line); },
              .needs = "matplotlib. Install it (on Debian or Ubuntu: apt-get install "
                       "python3-matplotlib python3-jinja2), then run `brokersim plot` on the "
                       "result folder"});
  folder.publish_plots();
}

}  // namespace brokersim::cli
