#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/files/csv.hpp"

// What exports put in a table beside their data: summary rows, and marks for a missing value.

namespace brokersim {

/// Something in a table that may have been read otherwise than its author meant.
struct Doubt {
  /// The code of its warning.
  std::string code;
  int line = 0;
  std::string text;
};

/// Visits every row but summaries such as "Total" or "Average", and notes each doubtful case.
/// In `key_column`, such a word in lower case is data.
void for_each_data_row(const CsvFile& csv, std::optional<std::size_t> key_column,
                       std::vector<Doubt>& doubts, const CsvFile::Visitor& visit);

/// Whether it is one of the ways, such as `NaN` or `#N/A`, in which exports say "no value".
bool marks_missing_value(std::string_view cell);

/// Counts the rows or cells of one kind, for a single doubt about them all.
class Occurrences {
 public:
  void add(int line, std::string_view cell);
  /// The doubt reads: the first cell and how many more there are, then the text.
  void report(std::string code, std::string_view text, std::vector<Doubt>& doubts) const;

 private:
  std::size_t count_ = 0;
  int first_line_ = 0;
  std::string first_cell_;
};

}  // namespace brokersim
