#include "sim/cli/python.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "sim/cli/shipped_files.hpp"
#include "sim/input/input_error.hpp"
#include "sim/terminal/environment.hpp"

namespace brokersim::cli {
namespace {

// The exit statuses of analysis/brokersim/entry.py. Any other means that this Python is unfit.
constexpr int kScriptDone = 0;
constexpr int kScriptBadInput = 65;
constexpr int kScriptFailed = 70;

template <typename Result>
Result or_throw(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot run Python");
  return result;
}

struct Descriptor {
  explicit Descriptor(int opened) : number(or_throw(opened)) {}
  ~Descriptor() { close(number); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  void each_line(const std::function<void(std::string_view)>& take) const {
    std::string text;
    std::array<char, 4096> block{};
    while (const ssize_t size = or_throw(read(number, block.data(), block.size()))) {
      const std::size_t searched = text.size();
      text.append(block.data(), size);
      for (auto end = text.find('\n', searched); end != std::string::npos; end = text.find('\n')) {
        take(std::string_view(text).substr(0, end));
        text.erase(0, end + 1);
      }
    }
  }

  const int number;
};

struct ScriptOutcome {
  int wait_status = 0;
  /// Standard error, without the last newline.
  std::string complaint;
};

/// Without a shell. Gives nothing if the program cannot be started.
std::optional<pid_t> spawn(std::vector<std::string> command, const std::array<int, 3>& streams) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream), stream);
  }
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? std::optional(child) : std::nullopt;
}

std::optional<ScriptOutcome> run_script(const std::string& python, const std::string& script,
                                        const PythonJob& job) {
  // Files and not pipes, so that only one stream has to be attended to.
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  or_throw(pwrite(input.number, job.input.data(), job.input.size(), 0));
  std::array<int, 2> ends{};
  or_throw(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor output(ends[0]);

  std::vector<std::string> command{python, "-B", script};
  command.insert(command.end(), job.arguments.begin(), job.arguments.end());
  const std::optional<pid_t> child = spawn(command, {input.number, ends[1], errors.number});
  close(ends[1]);
  if (!child) return std::nullopt;

  ScriptOutcome outcome;
  try {
    output.each_line(job.on_line);
  } catch (...) {
    kill(*child, SIGTERM);
    waitpid(*child, nullptr, 0);
    throw;
  }
  or_throw(waitpid(*child, &outcome.wait_status, 0));
  or_throw(lseek(errors.number, 0, SEEK_SET));
  errors.each_line([&](std::string_view line) {
    outcome.complaint.append(outcome.complaint.empty() ? "" : "\n").append(line);
  });
  return outcome;
}

/// The first python3 on PATH is often a version manager's, which lacks the system's packages.
/// After pip's installation, the one beside this program is that of its virtual environment.
std::vector<std::string> pythons_to_try() {
  if (const auto chosen = from_environment("BROKERSIM_PYTHON")) return {*chosen};
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::istringstream folders(
      fmt::format("{}:{}:/usr/bin", from_environment("PATH").value_or(""), beside.string()));
  std::vector<std::string> pythons;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/')) pythons.push_back(folder + "/python3");
  }
  return pythons;
}

}  // namespace

void run_python(const PythonJob& job) {
  const std::filesystem::path script = shipped("analysis/" + job.script);
  std::string complaints;
  for (const std::string& python : pythons_to_try()) {
    const auto outcome = run_script(python, script, job);
    if (!outcome) continue;
    const auto& [wait_status, complaint] = *outcome;
    if (WIFSIGNALED(wait_status)) {
      throw std::runtime_error(
          fmt::format("{} was ended by signal {}", python, WTERMSIG(wait_status)));
    }
    switch (WEXITSTATUS(wait_status)) {
      case kScriptDone:
        if (!complaint.empty()) fmt::print(stderr, "{}\n", complaint);
        return;
      case kScriptBadInput: throw InputError({}, complaint, "");
      case kScriptFailed: throw std::runtime_error(complaint);
      default:
        complaints +=
            fmt::format("\n  {}: {}", python, complaint.substr(complaint.rfind('\n') + 1));
    }
  }
  throw std::runtime_error(
      fmt::format("found no Python 3.10 or later with {}. BROKERSIM_PYTHON can name one.{}",
                  job.needs, complaints));
}

}  // namespace brokersim::cli
