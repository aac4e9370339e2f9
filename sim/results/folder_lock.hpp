#pragma once

#include <cstdint>
#include <filesystem>

#include "sim/input/input_error.hpp"

namespace brokersim {

/// Keeps other commands from writing in a folder, until it is destroyed or this process ends.
class FolderLock {
 public:
  enum class Purpose : std::uint8_t { read, write };

  /// Throws InputError, at `origin`, if another command is at work there.
  FolderLock(const std::filesystem::path& folder, Purpose purpose, const Origin& origin);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace brokersim
