#include "sim/terminal/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

#include "sim/terminal/units.hpp"

namespace brokersim {

using namespace std::chrono_literals;

ProgressBar::ProgressBar(const char* hedge)
    : hedge_(hedge),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      start_(Clock::now()),
      next_drawing_(start_ + 500ms) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void ProgressBar::show(double share) {
  constexpr int kCells = 30;
  if (!is_terminal_ || share <= 0) return;
  const Clock::time_point now = Clock::now();
  if (share < std::exchange(share_, share)) start_ = now;
  if (now < next_drawing_) return;
  next_drawing_ = now + 100ms;
  is_drawn_ = true;

  std::string bar;
  for (int cell = 0; cell < kCells; ++cell) bar += cell + 0.5 < share * kCells ? "█" : "░";
  const double left_s = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
  fmt::print(stderr, "\r{} {:3.0f}%  {}{} left\x1b[K", bar, 100 * share, hedge_,
             human_duration(std::floor(left_s) + 1));
}

}  // namespace brokersim
