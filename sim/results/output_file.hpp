#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

namespace brokersim {

/// A file being written. Any failure, such as a full disk, throws and names the file.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, std::ios::openmode mode = std::ios::trunc)
      : path_(std::move(path)), stream_(path_, std::ios::binary | mode) {
    check();
  }

  void write(std::string_view text) {
    stream_ << text;
    check();
  }

  void close() {
    stream_.close();
    check();
  }

 private:
  void check() const {
    if (stream_) return;
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }

  std::filesystem::path path_;
  std::ofstream stream_;
};

inline void write_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.close();
}

}  // namespace brokersim
