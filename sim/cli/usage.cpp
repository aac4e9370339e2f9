#include "sim/cli/usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"

namespace brokersim::cli {
namespace {

/// A stray word may be a URL, or the end of one, so what stands before an @ may be a password.
std::string quoted_word(const std::string& word) {
  const std::size_t at = word.rfind('@');
  return in_quotes(at == std::string::npos ? word : "***" + word.substr(at));
}

std::string explain_unknown_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names{"--help", "--version"};
  for (const CLI::App* command : listed_commands(app)) names.push_back(command->get_name());
  const bool is_scenario = word.ends_with(".yaml") || word.ends_with(".yml");
  return fmt::format("there is no command {}; {}", quoted_word(word),
                     is_scenario ? "put one before the file, such as run or compare"
                                 : suggest_or_list(word, names));
}

std::string explain_extra(const CLI::App& command, const std::string& word) {
  if (!word.starts_with('-')) {
    return fmt::format("{} is one argument too many; put quotes round a value that has spaces",
                       quoted_word(word));
  }
  std::vector<std::string> names;
  for (const CLI::Option* option : options_of(command)) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const std::string name = word.substr(0, word.find('='));
  return fmt::format("there is no option {}; {}", quoted_word(name), suggest_or_list(name, names));
}

}  // namespace

std::string explain_usage(const CLI::App* app, const CLI::Error& error) {
  const std::vector<std::string> extras = app->remaining(true);
  if (app->get_subcommands().empty()) {
    if (extras.empty()) return app->help();
    return fmt::format("brokersim: {}\n", explain_unknown_command(*app, extras.front()));
  }
  const CLI::App& command = *app->get_subcommands().front();
  return fmt::format("brokersim {0}: {1}\n`brokersim {0} --help` has examples.\n",
                     command.get_name(),
                     extras.empty() ? error.what() : explain_extra(command, extras.front()));
}

std::vector<const CLI::App*> listed_commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  std::vector<const CLI::Option*> options =
      command.get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
  for (const CLI::App* group : command.get_subcommands(nullptr)) {
    std::ranges::copy_if(options_of(*group), std::back_inserter(options),
                         [&](const CLI::Option* one) { return one != group->get_help_ptr(); });
  }
  return options;
}

std::vector<std::string> spellings_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

}  // namespace brokersim::cli
