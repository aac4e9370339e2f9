#include "sim/results/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace brokersim {

FolderLock::FolderLock(const std::filesystem::path& folder, Purpose purpose, const Origin& origin)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  const int mode = purpose == Purpose::write ? LOCK_EX : LOCK_SH;
  // Some network file systems have no locks, which is no reason to stop.
  if (flock(descriptor_, mode | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw InputError(origin, "another brokersim is at work in this folder",
                   purpose == Purpose::write
                       ? "wait for it, or give each command and each shard a folder of its own"
                       : "wait until it has finished");
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace brokersim
