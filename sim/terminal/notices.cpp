#include "sim/terminal/notices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace brokersim {

std::string with_subject(const Warning& warning) {
  const bool needs_none = warning.subject == "total" || warning.code == "within-noise" ||
                          warning.message.find(warning.subject) != std::string::npos;
  return needs_none ? warning.message : warning.subject + ": " + warning.message;
}

void Notices::add(const std::string& run, const Warning& warning, const std::string& kind) {
  constexpr std::size_t kMostShown = 12;
  constexpr std::size_t kMostNamed = 3;
  const auto same = std::ranges::find_if(notices_, [&](const Notice& notice) {
    return notice.kind == kind && notice.warning.subject == warning.subject;
  });
  if (same != notices_.end()) {
    if (++same->count <= kMostNamed) same->runs.push_back(run);
    if (same->warning.message != warning.message) same->is_word_for_word = false;
  } else if (notices_.size() < kMostShown) {
    notices_.push_back({kind, warning, {run}, 1});
  } else {
    ++not_shown_;
  }
}

void Notices::print(Page& page, std::size_t all_runs) const {
  if (!notices_.empty()) page.line();
  for (const Notice& notice : notices_) {
    std::string where;
    if (!notice.is_word_for_word) {
      where = fmt::format("[{}; likewise {} more] ", notice.runs.front(), notice.count - 1);
    } else if (notice.count < all_runs) {
      const std::size_t unnamed = notice.count - notice.runs.size();
      where = fmt::format("[{}{}] ", fmt::join(notice.runs, "; "),
                          unnamed > 0 ? fmt::format("; {} more", unnamed) : "");
    }
    page.item("Warning:", Tone::caution, where + with_subject(notice.warning));
  }
  if (not_shown_ > 0) {
    page.line(fmt::format("--json lists {} more warnings.", not_shown_), Tone::faint);
  }
}

}  // namespace brokersim
