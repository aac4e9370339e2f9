#include "sim/capture/sources/capture_folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "sim/input/text.hpp"
#include "sim/results/held_signals.hpp"
#include "sim/results/replace_file.hpp"
#include "sim/terminal/text.hpp"

namespace brokersim::capture {

namespace fs = std::filesystem;

CaptureFolder::CaptureFolder(fs::path path, const Origin& origin) : path_(std::move(path)) {
  std::error_code error;
  is_new_ = fs::create_directories(path_, error);
  if (!error && access(path_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(origin, "cannot write in this folder: " + error.message(), "choose another");
  }
  lock_.emplace(path_, FolderLock::Purpose::write, origin);
}

CaptureFolder::~CaptureFolder() {
  std::error_code not_empty;
  if (is_new_) fs::remove(path_, not_empty);
}

void CaptureFolder::write(const std::string& name, std::string_view text) {
  const HeldSignals held;
  const fs::path file = path_ / name;
  const bool is_same = fs::is_regular_file(file) && fs::file_size(file) == text.size() &&
                       read_file(file, text.size()) == text;
  if (is_same) {
    unchanged_.push_back(name);
  } else {
    write_by_draft(file, path_ / ".brokersim-file", text, [&] {
      fs::create_directories(file.parent_path());
      if (fs::exists(fs::symlink_status(file))) fs::rename(file, place_for_earlier(name));
    });
  }
  if (!earlier_) return;
  for (const std::string& same : std::exchange(unchanged_, {})) {
    fs::copy_file(path_ / same, place_for_earlier(same), fs::copy_options::skip_existing);
  }
}

fs::path CaptureFolder::place_for_earlier(const std::string& name) {
  for (int number = 1; !earlier_; ++number) {
    const fs::path folder = path_ / "earlier" / std::to_string(number);
    if (!fs::create_directories(folder)) continue;
    earlier_ = folder;
    Page(stderr).item("Kept:", Tone::caution,
                      "the files that this replaces, in " + folder.string());
  }
  fs::create_directories((*earlier_ / name).parent_path());
  return *earlier_ / name;
}

}  // namespace brokersim::capture
