#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace brokersim::cli {

/// What to tell someone whose command line could not be read.
std::string explain_usage(const CLI::App* app, const CLI::Error& error);

/// The commands that --help lists, in its order.
std::vector<const CLI::App*> listed_commands(const CLI::App& app);

/// Its arguments and options, with those in groups and without the hidden ones.
std::vector<const CLI::Option*> options_of(const CLI::App& command);

inline bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

/// Such as `-o` and `--output`. An argument has none.
std::vector<std::string> spellings_of(const CLI::Option& option);

}  // namespace brokersim::cli
