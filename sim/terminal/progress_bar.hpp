#pragma once

#include <chrono>

namespace brokersim {

/// Drawn on standard error if that is a terminal and the work takes long enough to need it.
class ProgressBar {
 public:
  /// `hedge` goes before the time that is left.
  explicit ProgressBar(const char* hedge = "");
  /// Erases it.
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// A share below the last one begins a new round of work.
  void show(double share);
  /// Calls show(), for as long as the bar lives.
  auto callback() {
    return [this](double share) { show(share); };
  }

 private:
  using Clock = std::chrono::steady_clock;

  const char* hedge_;
  bool is_terminal_;
  double share_ = 0;
  bool is_drawn_ = false;
  Clock::time_point start_;
  Clock::time_point next_drawing_;
};

}  // namespace brokersim
