#pragma once

#include <cstddef>

#include "sim/model/consumer/context.hpp"

namespace brokersim {

/// Celery's rate limit for one class of messages in one instance. The bucket holds a single token,
/// so tasks pass at least 1 / rate apart, even after an idle period.
class TokenBucket {
 public:
  /// `on_token` is called when the first task that waits may pass.
  TokenBucket(const ConsumerContext& context, double rate, Action on_token)
      : context_(context),
        gap_(to_duration(kSecond / rate)),
        on_token_(on_token),
        timer_(context.process, this) {}

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }

  void add(Task& task) { waiting_.push_back(task); }

  /// Null if none waits, or there is no token yet.
  Task* take() {
    if (waiting_.empty()) return nullptr;
    if (context_.now() < next_token_) {
      if (!timer_.armed()) timer_.set(next_token_);
      return nullptr;
    }
    next_token_ = context_.now() + gap_;
    return &waiting_.take_front();
  }

  /// As a chain.
  Task* take_all() {
    timer_.cancel();
    return waiting_.take_all();
  }

  void refill() { next_token_ = 0; }

 private:
  void token_arrived() { on_token_(); }

  const ConsumerContext& context_;
  Duration gap_;
  Action on_token_;
  Time next_token_ = 0;
  TaskList waiting_;
  Timer<TokenBucket, &TokenBucket::token_arrived> timer_;
};

}  // namespace brokersim
