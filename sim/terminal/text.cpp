#include "sim/terminal/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "sim/input/text.hpp"
#include "sim/terminal/environment.hpp"

namespace brokersim {
namespace {

bool wants_colour(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && !from_environment("NO_COLOR");
}

std::vector<std::size_t> column_widths(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i]));
  }
  return widths;
}

}  // namespace

std::size_t table_width(const std::vector<std::vector<std::string>>& rows) {
  std::size_t total = 0;
  for (const std::size_t width : column_widths(rows)) total += width + 3;
  return total;
}

std::size_t display_width(std::string_view text) {
  // fmt knows the width, and tells it only by how much it pads.
  const std::size_t field = 2 * text.size();
  return text.empty() ? 0 : field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

Page::Page(std::FILE* stream) : stream_(stream), is_coloured_(wants_colour(stream)) {}

std::string Page::styled(std::string_view text, Tone tone) const {
  constexpr std::array kCodes{"", "1", "2", "32", "1;31", "33"};
  std::string safe = printable(text);
  if (!is_coloured_ || tone == Tone::plain) return safe;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), safe);
}

void Page::line(std::string_view text, Tone tone) {
  fmt::print(stream_, "{}\n", styled(text, tone));
}

void Page::item(std::string_view label, Tone tone, std::string_view text) {
  const std::size_t indent = display_width(label);
  std::string out = styled(label, tone);
  std::size_t column = indent;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \n"));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (column > indent && column + 1 + display_width(word) > kPageWidth) {
      out += "\n" + std::string(indent, ' ');
      column = indent;
    }
    const std::string spaced = (column > 0 ? " " : "") + styled(word, Tone::plain);
    out += spaced;
    column += display_width(spaced);
  }
  fmt::print(stream_, "{}\n", out);
}

void Page::table(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns) {
  const std::vector<std::size_t> widths = column_widths(rows);
  for (const auto& row : rows) {
    std::string text;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(row[i]), ' ');
      text += (i == 0 ? "  " : "   ") + (i < left_columns ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    if (!text.empty()) line(text, &row == &rows.front() ? Tone::heading : Tone::plain);
  }
}

}  // namespace brokersim
