#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace brokersim::ui {

/// The one folder whose files the page may read and write.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& path) : path_(std::filesystem::canonical(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Where a name leads, with links and `..` followed. Nothing if that is outside.
  [[nodiscard]] std::optional<std::filesystem::path> locate(
      const std::filesystem::path& name) const;

  /// Writes a scenario whole or not at all, if the file still has that version or, with none, does
  /// not exist. Returns its new version. Throws Failure.
  [[nodiscard]] std::string save(const std::string& name, std::string_view text,
                                 const std::optional<std::string>& version) const;

 private:
  std::filesystem::path path_;
};

/// It changes whenever the text does.
std::string version_of(std::string_view text);

}  // namespace brokersim::ui
