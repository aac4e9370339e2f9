#pragma once

#include <array>
#include <cstddef>

namespace brokersim {

/// Takes items through stages, one stage a call. If each stage reads only the memory that the one
/// before asked for, that memory arrives while the program does its real work. An item that
/// converts to false, as a default one does, is a gap.
template <typename Item>
class Pipeline {
 public:
  /// `newest` takes the first stage, and each earlier item its next. A stage returns whether its
  /// item should go on.
  template <typename... Stage>
  void advance(Item newest, const Stage&... stages) {
    static_assert(sizeof...(Stage) <= kSlots);
    std::size_t place = ++calls_;
    slots_[place % kSlots] = newest;
    const auto run = [&](const auto& stage) {
      Item& item = slots_[place-- % kSlots];
      if (item && !stage(item)) item = {};
    };
    (run(stages), ...);
  }

 private:
  static constexpr std::size_t kSlots = 8;

  std::array<Item, kSlots> slots_{};
  std::size_t calls_ = 0;
};

}  // namespace brokersim
