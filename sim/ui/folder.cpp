#include "sim/ui/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <system_error>

#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/ui/failure.hpp"

namespace brokersim::ui {
namespace {

namespace fs = std::filesystem;

/// A hidden file beside the one that it will replace. It is removed unless it was renamed.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : path_(target.parent_path() / fmt::format(".brokersim-save-{}", getpid())) {}
  ~Draft() { unlink(path_.c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

  /// False, with errno, if it is not all on the disk.
  [[nodiscard]] bool write(std::string_view text) const {
    std::FILE* file = std::fopen(path_.c_str(), "wxe");
    if (file == nullptr) return false;
    const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                            std::fflush(file) == 0 && fsync(fileno(file)) == 0;
    return std::fclose(file) == 0 && is_written;
  }

 private:
  fs::path path_;
};

}  // namespace

std::string version_of(std::string_view text) {
  return fmt::format("{}-{:x}", text.size(), std::hash<std::string_view>()(text));
}

std::optional<fs::path> Folder::locate(const fs::path& name) const {
  if (name.native().find('\0') != std::string::npos) return std::nullopt;
  // What follows a missing folder is only tidied, and may name a link, so it takes a second pass.
  std::error_code error;
  fs::path place = weakly_canonical(path_ / name, error);
  if (!error) place = weakly_canonical(place, error);
  const bool is_inside = !error && std::ranges::mismatch(path_, place).in1 == path_.end();
  return is_inside ? std::optional(place) : std::nullopt;
}

std::string Folder::save(const std::string& name, std::string_view text,
                         const std::optional<std::string>& version) const {
  const std::optional<fs::path> file = locate(name);
  if (!file) throw Failure("refused", fmt::format("{} is outside {}.", name, path_.string()));
  const auto is_hidden = [](const fs::path& part) { return part.native().starts_with('.'); };
  const fs::path extension = file->extension();
  if (!version && ((extension != ".yaml" && extension != ".yml") ||
                   std::ranges::any_of(file->lexically_relative(path_), is_hidden)))
    throw Failure("refused", "A new scenario needs a name that ends in .yaml, and is not hidden.");
  const auto unwritable = [&] {
    return Failure("refused", fmt::format("Cannot write {}: {}.", name,
                                          std::generic_category().message(errno)));
  };
  const auto taken = [&] { return Failure("conflict", name + " exists already."); };

  const Draft draft(*file);
  if (!version && exists(symlink_status(*file))) throw taken();
  if (!draft.write(text)) throw unwritable();
  if (!version) {
    if (renameat2(AT_FDCWD, draft.path().c_str(), AT_FDCWD, file->c_str(), RENAME_NOREPLACE) == 0)
      return version_of(text);
    if (errno == EEXIST) throw taken();
    // Network file systems cannot refuse to replace.
    if (errno != EINVAL) throw unwritable();
  } else {
    // This comes after the slow write, so that little time is left for another change.
    if (!is_regular_file(*file) || file_size(*file) > kMostYamlBytes ||
        version_of(read_file(*file, kMostYamlBytes)) != *version)
      throw Failure("conflict", name + " has changed on disk since it was opened.");
    if (access(file->c_str(), W_OK) != 0) throw unwritable();
    permissions(draft.path(), status(*file).permissions());
  }
  if (std::rename(draft.path().c_str(), file->c_str()) != 0) throw unwritable();
  return version_of(text);
}

}  // namespace brokersim::ui
