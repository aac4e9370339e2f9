#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "sim/experiment/run_result.hpp"
#include "sim/results/summary.hpp"
#include "sim/ui/folder.hpp"

namespace brokersim::ui {

inline constexpr std::string_view kExamplePrefix = "example:";
/// Far deeper JSON would overflow the stack when it is copied.
inline constexpr int kDeepestJson = 16;

/// One call of the page, as its worker sees it. The types are in analysis/page/src/api/types.ts.
class Call {
 public:
  /// Reads it from standard input. From then on no file outside the folder can be read.
  Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  [[nodiscard]] const Json& operator[](const char* key) const { return arguments_.at(key); }
  /// `folder`, `start`, `examples` or `schema`.
  [[nodiscard]] const Json& setting(const char* key) const { return setting_.at(key); }
  /// For each of `runs` in turn: what keep() was last given for it, or null.
  static Json next_kept();

  /// Makes the folder of that file, which is the user's or the examples', the only one that can be
  /// read, and the current one. Returns the file's path from there. Throws Failure if it is
  /// outside.
  std::filesystem::path enter(std::string_view file);
  void enter_folder(const std::filesystem::path& folder);
  [[nodiscard]] const Folder& folder() const { return folder_; }
  /// The names, sizes and times of the files that were read since this was last called.
  std::string take_stamp() { return std::exchange(stamp_, {}); }

  /// The text of a `RunSpec`, before any variant or override.
  ScenarioFile file_of(const Json& spec);
  RunPlan plan_of(const Json& spec);

  /// Writes one line for the server.
  static void tell(std::string_view word, const Json& value);
  /// It tells the share that is done, but not too often.
  [[nodiscard]] static std::function<void(double)> progress();

 private:
  void allow(const std::filesystem::path& file, const Origin& asked_at);

  Json setting_, arguments_;
  Folder folder_;
  std::string stamp_;
};

/// The page's `Mistake`s. Those that are in `own_file` name no source.
Json mistakes_json(const InputError& error, const std::string& own_file);

}  // namespace brokersim::ui
