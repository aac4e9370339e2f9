#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <string>

#include "sim/cli/commands.hpp"
#include "sim/cli/plotter.hpp"
#include "sim/cli/standard_streams.hpp"

namespace brokersim::cli {

void add_plot_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command =
      app.add_subcommand("plot", "Draw the plots and report.html of a result folder");
  command->footer(
      "Example:\n  brokersim run orders.yaml -o results/orders --no-plots\n  brokersim plot "
      "results/orders");
  const auto folder = std::make_shared<std::string>();
  command->add_option("DIR", *folder, "A folder that -o wrote")->required();
  command->callback([folder] {
    outlive_standard_streams();
    const Origin origin = origin_named(*folder);
    if (!std::filesystem::is_directory(*folder))
      throw InputError(origin, "there is no such folder", "name a folder that -o wrote");
    ResultFolder results(*folder, origin);
    results.adopt_unlisted_plots();
    draw_plots(results);
    fmt::print("The plots are in {}\n", (std::filesystem::path(*folder) / "plots").string());
  });
}

}  // namespace brokersim::cli
