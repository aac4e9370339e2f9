#include "sim/http/static_files.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string_view>

namespace brokersim::http {
namespace {

std::string content_type_of(const std::filesystem::path& file) {
  const std::map<std::string, std::string> types = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".png", "image/png"},
      {".svg", "image/svg+xml"},
      {".woff2", "font/woff2"},
  };
  const auto found = types.find(file.extension().string());
  return found != types.end() ? found->second : "application/octet-stream";
}

}  // namespace

std::optional<Response> static_file(const std::filesystem::path& folder,
                                    std::span<const std::string> path) {
  std::error_code error;
  const std::filesystem::path root = std::filesystem::canonical(folder, error);
  if (error) return std::nullopt;
  std::filesystem::path file = path.empty() ? root / "index.html" : root;
  for (const std::string& name : path) {
    const bool is_plain = name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
    if (!is_plain || name.starts_with('.')) return std::nullopt;
    file /= name;
  }
  file = std::filesystem::canonical(file, error);
  const bool is_inside = std::ranges::mismatch(root, file).in1 == root.end();
  if (!is_inside || !std::filesystem::is_regular_file(file, error)) return std::nullopt;

  const std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  std::ostringstream content;
  content << stream.rdbuf();
  return Response{
      .content_type = content_type_of(file),
      .body = std::move(content).str(),
      .headers = {{"Content-Security-Policy",
                   "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: "
                   "blob:; font-src data:; base-uri 'none'; form-action 'self'; "
                   "frame-ancestors 'none'"},
                  {"Referrer-Policy", "same-origin"}}};
}

}  // namespace brokersim::http
