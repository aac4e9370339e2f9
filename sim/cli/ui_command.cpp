#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "sim/cli/commands.hpp"
#include "sim/cli/shipped_files.hpp"
#include "sim/ui/ui.hpp"

namespace brokersim::cli {
namespace {

struct UiOptions {
  std::string target;
  std::optional<std::uint16_t> port;
  bool no_open = false;
  bool is_worker = false;
};

/// The URL has been printed, so it does not matter if this fails, as it does without a desktop.
void open_in_browser(const std::string& url) {
  std::array<std::string, 4> words{
      "sh", "-c", R"(exec setsid -f xdg-open "$0" </dev/null >/dev/null 2>&1)", url};
  std::array<char*, 5> argv{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // A browser that held the listening socket would keep the port in use.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (pid_t shell = 0; posix_spawn(&shell, "/bin/sh", &actions, nullptr, argv.data(), environ) == 0)
    waitpid(shell, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);
}

void run_ui(const UiOptions& options) {
  // Workers inherit this limit, so a scenario that runs away leaves the desktop its memory.
  setenv("BROKERSIM_MEMORY", "2GB", 0);  // NOLINT(concurrency-mt-unsafe): no thread reads it now
  const ui::Options served{.target = options.target,
                           .port = options.port,
                           .page = shipped_page(),
                           .examples = shipped("scenarios"),
                           .schema = shipped("docs/scenario.schema.json"),
                           .worker_arguments = {"brokersim", "ui", "--worker"}};
  if (!exists(served.page / "index.html")) {
    throw std::runtime_error(
        fmt::format("the page is missing from {}; build brokersim with Node.js and npm installed",
                    served.page.string()));
  }
  ui::serve(served, [&](const std::string& url) {
    fmt::print("{}/\n", url);
    static_cast<void>(std::fflush(stdout));
    fmt::print(stderr, "The page is at that address until you press Ctrl-C.\n");
    if (!options.no_open) open_in_browser(url + "/");
  });
}

}  // namespace

void add_ui_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand("ui", "Watch, change and build scenarios in the browser");
  command->footer(
      "Examples:\n  brokersim ui\n  brokersim ui shop.yaml\n  brokersim ui results --port 8080 "
      "--no-open");
  auto options = std::make_shared<UiOptions>();
  command
      ->add_option("FILE", options->target,
                   "A scenario, definitions, a result folder, a captured one or any folder; "
                   "without it, the gallery")
      ->type_name("");
  command
      ->add_option("--port", options->port,
                   "The port on 127.0.0.1; 0 for any. By default, 15680 or the next that is free")
      ->type_name("PORT");
  command->add_flag("--no-open", options->no_open, "Only print the address; do not open a browser");
  command->add_flag("--worker", options->is_worker)->group("");
  command->callback([options] { options->is_worker ? ui::work() : run_ui(*options); });
}

}  // namespace brokersim::cli
