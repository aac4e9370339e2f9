#include "sim/model/profile/serial_process.hpp"

#include <utility>

namespace brokersim {

void SerialProcess::post(const Work& work) {
  (work.is_urgent ? urgent_ : mailbox_).push_back(work);
  if (std::exchange(is_awake_, true)) return;
  // This runs after everything else that arrives in this instant.
  scheduler_.schedule(scheduler_.now(), call<&SerialProcess::begin_turn>(this));
}

void SerialProcess::begin_turn() {
  Duration cost = 0;
  for (Ring<Work>* source : {&urgent_, &mailbox_}) {
    while (!source->empty() && cost <= longest_turn_) {
      cost += source->front().cost;
      in_turn_.push_back(source->take_front());
    }
  }
  cost += turn_cost_ + std::exchange(debt_, 0);
  cores_->run(cost, call<&SerialProcess::end_turn>(this));
}

void SerialProcess::end_turn() {
  while (!in_turn_.empty()) {
    const Work work = in_turn_.take_front();
    if (work.next != nullptr) {
      work.next->post({0, work.done});
    } else if (work.disk != nullptr) {
      work.disk->sync(work.bytes, work.done);
    } else if (work.done.function != nullptr) {
      work.done();
    }
  }
  is_awake_ = !mailbox_.empty() || !urgent_.empty();
  if (is_awake_) begin_turn();
}

}  // namespace brokersim
