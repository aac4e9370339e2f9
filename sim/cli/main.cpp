#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "sim/cli/commands.hpp"
#include "sim/cli/memory_watch.hpp"
#include "sim/cli/standard_streams.hpp"
#include "sim/cli/target_options.hpp"
#include "sim/cli/usage.hpp"
#include "sim/input/input_error.hpp"
#include "sim/input/text.hpp"

namespace brokersim::cli {
namespace {

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Simulates RabbitMQ under a virtual clock.", "brokersim");
  app.set_version_flag("--version", "brokersim " BROKERSIM_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* command, const CLI::Error& error) {
    return without_credentials(explain_usage(command, error));
  });

  ExitStatus status = ExitStatus::done;
  add_ui_command(app, status);
  add_run_command(app, status);
  add_compare_command(app, status);
  add_sweep_command(app, status);
  add_merge_command(app, status);
  add_tune_command(app, status);
  add_theory_command(app, status);
  add_chaos_command(app, status);
  add_live_command(app, status);
  add_serve_command(app, status);
  add_calibrate_command(app, status);
  add_plot_command(app, status);
  add_check_command(app, status);
  add_capture_command(app, status);
  add_fit_command(app, status);
  add_import_command(app, status);
  add_route_command(app, status);
  add_script_command(app, status);
  add_examples_command(app, status);
  app.footer(
      "Examples:\n"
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
    fmt::print(stderr, "{}\n", brokersim::cli::without_credentials(error.what()));
    return static_cast<int>(ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "brokersim: out of memory; use fewer --jobs, or a smaller scenario\n");
    return static_cast<int>(ExitStatus::failed);
  } catch (const std::exception& error) {
    fmt::print(stderr, "brokersim: {}\n",
               brokersim::printable_lines(brokersim::cli::without_credentials(error.what())));
    return static_cast<int>(ExitStatus::failed);
  }
}
