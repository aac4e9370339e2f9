#pragma once

#include <filesystem>

namespace brokersim::cli {

/// A file or folder that comes with the program, by its name in the source tree: "scenarios".
/// It is the installed copy or, for a program that was not installed, the source tree's.
std::filesystem::path shipped(const std::filesystem::path& name);

/// The folder of the built page: BROKERSIM_PAGE, the installed copy, or the one beside the program.
/// It does not exist if the program was built without the page.
std::filesystem::path shipped_page();

}  // namespace brokersim::cli
