#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sim/scenario/spec/scenario.hpp"
#include "sim/terminal/text.hpp"

namespace brokersim {

/// Its message, led by its subject unless that is plain already.
std::string with_subject(const Warning& warning);

/// The warnings of several runs, each said once.
class Notices {
 public:
  /// Warnings with the same subject and `kind` count as one, in the words of the first.
  void add(const std::string& run, const Warning& warning, const std::string& kind);
  void print(Page& page, std::size_t all_runs) const;

 private:
  struct Notice {
    std::string kind;
    Warning warning;
    /// The first few.
    std::vector<std::string> runs;
    std::size_t count = 0;
    bool is_word_for_word = true;
  };

  std::vector<Notice> notices_;
  std::size_t not_shown_ = 0;
};

}  // namespace brokersim
