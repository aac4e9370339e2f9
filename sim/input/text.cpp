#include "sim/input/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "sim/input/read_guard.hpp"

namespace brokersim {

std::string read_file(const std::filesystem::path& file, std::size_t most_bytes,
                      const Origin& asked_at) {
  const auto unreadable = [&] {
    return InputError(
        asked_at,
        fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)),
        asked_at.source ? "a file is named relative to the scenario's folder" : "check the path");
  };
  const auto too_big = [&] {
    return InputError(
        asked_at, fmt::format("{} is over the limit of {} MiB", file.string(), most_bytes >> 20U),
        "check that it is the right file, or use a part of it");
  };
  if (read_guard()) read_guard()(file, asked_at);
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw unreadable();

  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = std::filesystem::file_size(file, has_no_size); !has_no_size) {
    if (size > most_bytes) throw too_big();
    bytes.reserve(size);
  }
  std::vector<char> block(std::size_t{1} << 16U);
  while (stream) {
    stream.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > most_bytes) throw too_big();
  }
  if (stream.bad()) throw unreadable();
  return bytes;
}

std::size_t find_invalid_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    const auto offset = static_cast<std::size_t>(next - bytes.begin());
    const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.end());
    if (point == 0 || point == utf::illegal || point == utf::incomplete) return offset;
  }
  return std::string_view::npos;
}

std::string_view checked_utf8(std::string_view bytes, const Origin& source) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  if (const std::size_t offset = find_invalid_utf8(bytes); offset != std::string_view::npos) {
    throw InputError(origin_at(bytes, offset, source), "this is not UTF-8 text",
                     "save the file with the UTF-8 encoding");
  }
  return bytes;
}

Origin origin_at(std::string_view text, std::size_t offset, const Origin& source) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  return {source.source, static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(before.size() - line_start) + 1};
}

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string shell_quoted(std::string_view text) {
  return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split(text, '\n')) shown += printable(line) + '\n';
  shown.pop_back();
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string_view kept = text.substr(0, kLongest);
  kept = kept.substr(0, find_invalid_utf8(kept));
  return fmt::format("\"{}{}\"", printable(kept), kept.size() < text.size() ? "..." : "");
}

}  // namespace brokersim
