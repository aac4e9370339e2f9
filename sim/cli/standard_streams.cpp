#include "sim/cli/standard_streams.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <system_error>

namespace brokersim::cli {
namespace {

/// After a write fails, it keeps the error and drops all further text.
struct TolerantStream {
  int descriptor;
  int error = 0;

  static ssize_t write_all(void* self, const char* text, std::size_t size) {
    auto& stream = *static_cast<TolerantStream*>(self);
    for (std::size_t done = 0; done < size && stream.error == 0;) {
      const ssize_t written = write(stream.descriptor, text + done, size - done);
      if (written >= 0) done += written;
      if (written < 0 && errno != EINTR) stream.error = errno;
    }
    return static_cast<ssize_t>(size);
  }

  /// A terminal keeps its own stream, by which colours and progress bars know it.
  void replace(std::FILE*& stream, int buffering) {
    if (isatty(descriptor) != 0) return;
    std::FILE* tolerant = fopencookie(this, "w", {.write = write_all});
    if (tolerant == nullptr) return;
    static_cast<void>(std::fflush(stream));
    static_cast<void>(std::setvbuf(tolerant, nullptr, buffering, BUFSIZ));
    stream = tolerant;
  }
};

TolerantStream tolerant_output{STDOUT_FILENO};
TolerantStream tolerant_errors{STDERR_FILENO};

}  // namespace

void outlive_standard_streams() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  tolerant_output.replace(stdout, _IOFBF);
  tolerant_errors.replace(stderr, _IONBF);
}

void finish_standard_output() {
  const bool is_flushed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (is_flushed && (tolerant_output.error == 0 || tolerant_output.error == EPIPE)) return;
  throw std::system_error(is_flushed ? tolerant_output.error : errno, std::generic_category(),
                          "cannot write to standard output");
}

}  // namespace brokersim::cli
