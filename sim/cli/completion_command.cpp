#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <memory>

#include "sim/cli/commands.hpp"
#include "sim/cli/usage.hpp"
#include "sim/input/text.hpp"

namespace brokersim::cli {
namespace {

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> commands{"--help", "--version"};
  std::string cases;
  for (const CLI::App* command : listed_commands(app)) {
    commands.push_back(command->get_name());
    std::vector<std::string> names;
    for (const CLI::Option* option : options_of(*command))
      std::ranges::copy(spellings_of(*option), std::back_inserter(names));
    cases += fmt::format("    {}) words='{}' ;;\n", command->get_name(), fmt::join(names, " "));
  }
  return fmt::format(R"(_brokersim() {{
  local words= typed=${{COMP_WORDS[COMP_CWORD]}}
  if ((COMP_CWORD == 1)); then
    words='{}'
  elif [[ $typed == -* ]]; then case ${{COMP_WORDS[1]}} in
{}  esac; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _brokersim brokersim
)",
                     fmt::join(commands, " "), cases);
}

std::string zsh_completion(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : listed_commands(app)) {
    commands += "\n    " + shell_quoted(command->get_name() + ":" + command->get_description());
    cases += fmt::format("    {}) _arguments", command->get_name());
    for (const CLI::Option* option : options_of(*command)) {
      const std::string help = boost::replace_all_copy(option->get_description(), "]", R"(\])");
      for (const std::string& name : spellings_of(*option)) {
        cases += " \\\n      " + shell_quoted(fmt::format("*{}[{}]{}", name, help,
                                                          takes_value(*option) ? ": :_files" : ""));
      }
    }
    cases += " '*: :_files' ;;\n";
  }
  return fmt::format(R"(#compdef brokersim
_brokersim() {{
  local -a known=({}
  )
  if ((CURRENT == 2)); then _describe command known; return; fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _brokersim ]]; then _brokersim "$@"; else compdef _brokersim brokersim; fi
)",
                     commands, cases);
}

std::string fish_completion(const CLI::App& app) {
  std::string script;
  for (const CLI::App* command : listed_commands(app)) {
    script += fmt::format("complete -c brokersim -f -n __fish_use_subcommand -a {} -d {}\n",
                          command->get_name(), shell_quoted(command->get_description()));
    for (const CLI::Option* option : options_of(*command)) {
      if (!option->nonpositional()) continue;
      script += fmt::format("complete -c brokersim -n '__fish_seen_subcommand_from {}'",
                            command->get_name());
      for (const std::string& name : option->get_snames()) script += " -s " + name;
      for (const std::string& name : option->get_lnames()) script += " -l " + name;
      script += fmt::format("{} -d {}\n", takes_value(*option) ? " -r" : "",
                            shell_quoted(option->get_description()));
    }
  }
  return script;
}

}  // namespace

void add_completion_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand("completion", "Print the tab completion for a shell");
  command->footer("Example:\n  source <(brokersim completion bash)");
  const std::map<std::string, std::string (*)(const CLI::App&)> shells{
      {"bash", bash_completion}, {"fish", fish_completion}, {"zsh", zsh_completion}};
  const auto shell = std::make_shared<std::string>();
  command->add_option("SHELL", *shell, "bash, fish or zsh")
      ->required()
      ->type_name("")
      ->check(CLI::IsMember({"bash", "fish", "zsh"}).description(""));
  command->callback([&app, shells, shell] { fmt::print("{}", shells.at(*shell)(app)); });
}

}  // namespace brokersim::cli
