#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>

namespace brokersim::cli {

enum class ExitStatus : std::uint8_t {
  done = 0,
  expectation_failed = 1,
  bad_input = 2,
  failed = 3
};

// Each adds its subcommand, whose callback does the work and may set `status`.
// An InputError from it means `bad_input`, and any other exception `failed`.
void add_run_command(CLI::App& app, ExitStatus& status);
void add_compare_command(CLI::App& app, ExitStatus& status);
void add_sweep_command(CLI::App& app, ExitStatus& status);
void add_merge_command(CLI::App& app, ExitStatus& status);
void add_tune_command(CLI::App& app, ExitStatus& status);
void add_theory_command(CLI::App& app, ExitStatus& status);
void add_chaos_command(CLI::App& app, ExitStatus& status);
void add_live_command(CLI::App& app, ExitStatus& status);
void add_serve_command(CLI::App& app, ExitStatus& status);
void add_calibrate_command(CLI::App& app, ExitStatus& status);
void add_plot_command(CLI::App& app, ExitStatus& status);
void add_check_command(CLI::App& app, ExitStatus& status);
void add_capture_command(CLI::App& app, ExitStatus& status);
void add_fit_command(CLI::App& app, ExitStatus& status);
void add_import_command(CLI::App& app, ExitStatus& status);
void add_route_command(CLI::App& app, ExitStatus& status);
void add_script_command(CLI::App& app, ExitStatus& status);
void add_ui_command(CLI::App& app, ExitStatus& status);
void add_examples_command(CLI::App& app, ExitStatus& status);
void add_diff_command(CLI::App& app, ExitStatus& status);
void add_completion_command(CLI::App& app, ExitStatus& status);
void add_man_command(CLI::App& app, ExitStatus& status);

}  // namespace brokersim::cli
