#pragma once

#include "engine/core/ring.hpp"
#include "sim/model/producer/receipts.hpp"
#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

/// Publisher confirms: a window of unconfirmed messages, a timeout, and retries.
class Confirms final : public Receipts {
 public:
  Confirms(const ProducerContext& context, const ConfirmSpec& spec);

  [[nodiscard]] engine::Method selection() const override { return engine::SelectConfirms{}; }
  [[nodiscard]] bool has_room() const override;
  [[nodiscard]] bool is_idle() const override { return outstanding_ == 0 && retries_.empty(); }
  void track(Body body) override { track(body, 0); }
  bool retry_one() override;
  void confirmed(std::uint64_t number, bool accepted) override;
  void channel_lost() override;
  void halt() override;

 private:
  struct Attempt {
    /// When it was sent or, for a retry, when it may be.
    Time time = 0;
    /// kNone once it is settled.
    Body body{};
    std::uint32_t retries_used = 0;
  };

  void track(Body body, std::uint32_t retries_used);
  Attempt settle(Attempt& attempt);
  void retry_or_abandon(const Attempt& attempt);
  void abandon(Body body);
  void watch_timeout();
  void time_out();
  void retry_fell_due();

  ProducerContext context_;
  const ConfirmSpec& spec_;
  /// By publish number; the front is never settled.
  Ring<Attempt> sent_;
  std::uint64_t front_number_ = 1;
  std::uint32_t outstanding_ = 0;
  Ring<Attempt> retries_;
  Timer<Confirms, &Confirms::time_out> timeout_timer_;
  Timer<Confirms, &Confirms::retry_fell_due> retry_timer_;
};

}  // namespace brokersim
