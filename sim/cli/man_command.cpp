#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "sim/cli/commands.hpp"
#include "sim/cli/usage.hpp"
#include "sim/input/text.hpp"

namespace brokersim::cli {
namespace {

/// Lines of text, none of which roff takes for a request.
std::string roff_lines(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  boost::replace_all(text, "\n", "\n\\&");
  return "\\&" + text + "\n";
}

std::string roff_footer(const CLI::App& command) {
  return ".PP\n.nf\n" + roff_lines(command.get_footer()) + ".fi\n";
}

std::string roff_section(const CLI::App& command) {
  std::string usage = "brokersim " + command.get_name();
  std::string options;
  for (const CLI::Option* option : options_of(command)) {
    if (option == command.get_help_ptr()) continue;
    std::string name = option->get_name();
    if (option->nonpositional()) {
      name = fmt::format("{} {}", fmt::join(spellings_of(*option), ", "),
                         takes_value(*option) ? option->get_type_name() : "");
    } else {
      usage += option->get_required() ? " " + name : " [" + name + "]";
    }
    options += ".TP\n.B\n" + roff_lines(std::string(trimmed(name))) +
               roff_lines(option->get_description());
  }
  return ".SS\n" + roff_lines(usage) + roff_lines(command.get_description() + ".") + options +
         roff_footer(command);
}

std::string manual_page(const CLI::App& app) {
  std::string page = R"(.TH BROKERSIM 1 "" "brokersim )" BROKERSIM_VERSION R"("
.SH NAME
brokersim \- simulate RabbitMQ under a virtual clock
.SH SYNOPSIS
.B brokersim
.IR COMMAND " [" ARGUMENT "...] [" OPTION ...]
.SH DESCRIPTION
A scenario is a YAML file of producers, queues, consumers and failures.
brokersim plays it on a real routing and queue engine, and reports throughput, latency and losses.
)" + roff_footer(app);
  std::string group;
  for (const CLI::App* command : listed_commands(app)) {
    if (command->get_group() != group) {
      group = command->get_group();
      page += ".SH\n" + roff_lines(group);
    }
    page += roff_section(*command);
  }
  return page + R"(.SH SEE ALSO
The whole manual is in
.IR share/brokersim/docs ,
under the prefix that holds the program. Start with
.IR README.md .
)";
}

}  // namespace

void add_man_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand("man", "Print the manual page, for man to format");
  command->footer("Example:\n  brokersim man | man -l -");
  command->callback([&app] { fmt::print("{}", manual_page(app)); });
}

}  // namespace brokersim::cli
