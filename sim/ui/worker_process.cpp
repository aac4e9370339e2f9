#include "sim/ui/worker_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <csignal>
#include <system_error>
#include <utility>

namespace brokersim::ui {
namespace {

namespace asio = boost::asio;

constexpr std::size_t kLongestLine = std::size_t{128} << 20U;

int checked(int result) {
  if (result >= 0) return result;
  throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

}  // namespace

WorkerProcess::WorkerProcess(asio::io_context& io, std::vector<std::string> arguments,
                             std::string_view input, Listener listener) {
  // A file in memory takes the whole input at once, where a pipe would have to be fed.
  asio::posix::stream_descriptor source(io, checked(memfd_create("call", MFD_CLOEXEC)));
  asio::write(source, asio::buffer(input));
  lseek(source.native_handle(), 0, SEEK_SET);
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  asio::posix::stream_descriptor sink(io, ends[1]);
  output_ = std::make_shared<Output>(Output{{io, ends[0]}, std::move(listener)});

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, source.native_handle(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  errno = posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, argv.data(), environ);
  const int result = errno == 0 ? 0 : -1;
  posix_spawn_file_actions_destroy(&actions);
  checked(result);
  read_line(output_);
}

WorkerProcess::~WorkerProcess() {
  boost::system::error_code ignored;
  output_->pipe.close(ignored);
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void WorkerProcess::read_line(const std::shared_ptr<Output>& output) {
  asio::async_read_until(
      output->pipe, asio::dynamic_buffer(output->text, kLongestLine), '\n',
      [output](boost::system::error_code error, std::size_t length) {
        if (!output->pipe.is_open()) return;
        if (error) return output->listener.on_end(error == asio::error::not_found);
        output->listener.on_line(std::string_view(output->text).substr(0, length - 1));
        output->text.erase(0, length);
        if (output->pipe.is_open()) read_line(output);
      });
}

}  // namespace brokersim::ui
