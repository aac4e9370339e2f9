#pragma once

#include <sys/types.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace brokersim::ui {

/// This program, started again to answer one call. It is killed when this is destroyed.
class WorkerProcess {
 public:
  struct Listener {
    /// Each line that it writes, to either stream, without its end.
    std::function<void(std::string_view)> on_line;
    /// It has ended, or has written more than a page could show.
    std::function<void(bool wrote_too_much)> on_end;
  };

  /// Throws std::system_error.
  WorkerProcess(boost::asio::io_context& io, std::vector<std::string> arguments,
                std::string_view input, Listener listener);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

 private:
  /// A read that is under way keeps it alive.
  struct Output {
    boost::asio::posix::stream_descriptor pipe;
    Listener listener;
    std::string text;
  };

  static void read_line(const std::shared_ptr<Output>& output);

  std::shared_ptr<Output> output_;
  pid_t pid_ = 0;
};

}  // namespace brokersim::ui
