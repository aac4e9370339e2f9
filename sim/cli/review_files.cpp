#include "sim/cli/review_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include "sim/input/text.hpp"
#include "sim/results/replace_file.hpp"
#include "sim/review/junit.hpp"
#include "sim/review/markdown.hpp"

namespace brokersim::cli {
namespace {

void prepare_review_file(const std::string& option, const std::filesystem::path& file) {
  const Origin origin = origin_named(option + " " + file.string());
  if (file == "-") throw InputError(origin, "this is no file", "write /dev/stdout");
  if (!file.has_filename() || is_directory(file))
    throw InputError(origin, "this is a folder", "name a file in it");
  // `--junit shop.yaml` would otherwise replace the scenario.
  constexpr std::array kInputs{".yaml", ".yml", ".json", ".csv", ".conf", ".html"};
  if (std::ranges::count(kInputs, lower_case(file.extension().string())) > 0) {
    throw InputError(
        origin, "this is the name of an input or a result",
        option == "--junit" ? "name a file such as junit.xml" : "name a file such as summary.md");
  }
  const std::filesystem::path folder = absolute(file).parent_path();
  std::error_code told_below;
  create_directories(folder, told_below);
  const bool is_device = exists(file, told_below) && !is_regular_file(file);
  if (!is_directory(folder) || access((is_device ? file : folder).c_str(), W_OK) != 0)
    throw InputError(origin, "cannot write in " + folder.string(), "name a folder that is yours");
}

}  // namespace

void ReviewFiles::add_to(CLI::App& command) {
  command.add_option("--junit", junit, "Write each expectation as a test, in JUnit XML")
      ->type_name("FILE");
  command.add_option("--markdown", markdown, "Write a short summary for a pull request")
      ->type_name("FILE");
}

void ReviewFiles::prepare() const {
  if (junit) prepare_review_file("--junit", *junit);
  if (markdown) prepare_review_file("--markdown", *markdown);
  if (junit && junit == markdown)
    throw InputError(origin_named("--markdown"), "--junit names this file too", "name another");
}

void ReviewFiles::write(const Summary& summary) const {
  write([&] { return review::junit_of(summary); }, [&] { return review::markdown_of(summary); });
}

void ReviewFiles::write(const std::function<std::string()>& tests,
                        const std::function<std::string()>& comment) const {
  // Either may be standard output, and must then follow what was printed.
  if (junit || markdown) static_cast<void>(std::fflush(stdout));
  if (junit) replace_file(*junit, tests());
  if (markdown) replace_file(*markdown, comment());
}

}  // namespace brokersim::cli
