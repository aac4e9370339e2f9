#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/input/input_error.hpp"

namespace brokersim {

/// The bytes of a file or pipe. Throws InputError, at `asked_at`, if it is unreadable or too big.
std::string read_file(const std::filesystem::path& file, std::size_t most_bytes,
                      const Origin& asked_at = {});

/// The text without its byte order mark. Throws InputError, with the line, unless it is UTF-8.
std::string_view checked_utf8(std::string_view bytes, const Origin& source);

/// The offset of the first NUL or byte that is not UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view bytes);

/// The line and column of a byte of the source's text.
Origin origin_at(std::string_view text, std::size_t offset, const Origin& source);

std::string_view trimmed(std::string_view text);
/// Changes only ASCII letters.
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// For a message: in quotes, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);
/// As one word of a shell's command, whatever it holds.
std::string shell_quoted(std::string_view text);

/// With spaces for control characters, by which a user's name could command a terminal.
std::string printable(std::string_view text);
/// The same, but it keeps line ends.
std::string printable_lines(std::string_view text);

}  // namespace brokersim
