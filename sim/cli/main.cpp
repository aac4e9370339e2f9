#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <new>

#include "sim/cli/commands.hpp"
#include "sim/cli/memory_watch.hpp"
#include "sim/cli/standard_streams.hpp"
#include "sim/cli/usage.hpp"
#include "sim/input/input_error.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/credentials.hpp"

namespace brokersim::cli {
namespace {

using AddCommand = void (*)(CLI::App&, ExitStatus&);

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Simulates RabbitMQ under a virtual clock.", "brokersim");
  app.set_version_flag("--version", "brokersim " BROKERSIM_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* command, const CLI::Error& error) {
    return with_logins_hidden(explain_usage(command, error));
  });

  ExitStatus status = ExitStatus::done;
  const auto add_group = [&](const char* title, std::initializer_list<AddCommand> commands) {
    for (const AddCommand add : commands) {
      add(app, status);
      app.get_subcommands(nullptr).back()->group(title);
    }
  };
  add_group("Start",
            {add_ui_command, add_examples_command, add_capture_command, add_import_command});
  add_group("Simulate", {add_run_command, add_compare_command, add_sweep_command, add_tune_command,
                         add_chaos_command, add_diff_command});
  add_group("Test your application", {add_serve_command});
  add_group("Inspect a topology", {add_check_command, add_route_command, add_script_command});
  add_group("Check the simulation",
            {add_fit_command, add_live_command, add_calibrate_command, add_theory_command});
  add_group("Work with results", {add_plot_command, add_merge_command});
  add_group("Help", {add_completion_command, add_man_command});
  app.footer(
      "Examples:\n"
      "  brokersim ui\n"
      "  brokersim examples scenarios\n"
      "  brokersim compare scenarios/dispatch/slow-worker.yaml -o results\n"
      "  brokersim import definitions.json > orders.yaml\n"
      "  brokersim tune --help\n\n"
      "Exit status: 0 done; 1 an expectation failed; 2 bad input; 3 anything else.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::done : ExitStatus::bad_input;
  }
  return status;
}

}  // namespace
}  // namespace brokersim::cli

int main(int argc, char** argv) {
  using brokersim::cli::ExitStatus;
  // A write past a file-size limit then fails with a message, as on a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const std::jthread watch = brokersim::cli::watch_memory();
    const ExitStatus status = brokersim::cli::dispatch(argc, argv);
    brokersim::cli::finish_standard_output();
    return static_cast<int>(status);
  } catch (const brokersim::InputError& error) {
    fmt::print(stderr, "{}\n", brokersim::with_logins_hidden(error.what()));
    return static_cast<int>(ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "brokersim: out of memory; use fewer --jobs, or a smaller scenario\n");
    return static_cast<int>(ExitStatus::failed);
  } catch (const std::exception& error) {
    fmt::print(stderr, "brokersim: {}\n",
               brokersim::printable_lines(brokersim::with_logins_hidden(error.what())));
    return static_cast<int>(ExitStatus::failed);
  }
}
