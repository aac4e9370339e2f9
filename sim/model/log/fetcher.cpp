#include "sim/model/log/fetcher.hpp"

#include <algorithm>
#include <utility>

namespace brokersim {

Fetcher::Fetcher(MemberContext& context)
    : context_(context),
      services_(context.consumer.services),
      serve_timer_(services_.environment, this),
      deadline_timer_(services_.environment, this) {}

void Fetcher::take(std::size_t most, TaskList& into) {
  while (into.size() < most && !buffer_.empty()) into.push_back(buffer_.take_front());
  if (!buffer_.empty() || context_.owned.empty() || std::exchange(is_fetching_, true)) return;
  const Action arrival = call<&Fetcher::fetch_arrived>(this, ++number_);
  context_.now() == 0 ? arrival() : context_.connection.uplink().send(arrival);
}

void Fetcher::cancel() {
  ++number_;
  is_fetching_ = false;
  waits_since_ = kNever;
  each_task(answer_.take_all(), [&](Task& task) { release(task); });
}

void Fetcher::drop(PartitionNumber partition, TaskList& polled) {
  const QueueId stream = context_.group.subscription(partition).stream;
  for (TaskList* tasks : {&polled, &buffer_}) {
    each_task(tasks->take_all(), [&](Task& task) {
      if (task.queue != stream) return tasks->push_back(task);
      context_.consumer.meters.buffered.add(-1, context_.now());
      release(task);
    });
  }
}

void Fetcher::release(Task& task) const {
  context_.consumer.trace("let-go", task);
  services_.recorder.credited(task.queue, {}, 1, false);
  services_.ledger().copy_dropped(task.body, task.queue);
  services_.recorder.streams().delivery_ended(task.queue);
  services_.tasks.release(task);
}

void Fetcher::receive_answer(std::uint32_t number) {
  context_.consumer.process.run<&Fetcher::hear_answer>(this, number);
}

void Fetcher::hear_answer(std::uint32_t number) {
  if (number != number_) return;
  is_fetching_ = false;
  for (auto& [partition, place] : context_.owned) place.fetched = place.offered;
  context_.consumer.meters.buffered.add(static_cast<std::int64_t>(answer_.size()), context_.now());
  each_task(answer_.take_all(), [&](Task& task) {
    context_.consumer.trace("fetched", task);
    task.received = context_.now();
    buffer_.push_back(task);
  });
  context_.wake();
}

// At the broker.

void Fetcher::fetch_arrived(std::uint32_t number) {
  if (number != number_) return;
  waits_since_ = context_.now();
  deadline_ = kNever;
  for (auto& [partition, place] : context_.owned) {
    place.offered = place.fetched;
    place.offered_bytes = 0;
  }
  serve();
}

void Fetcher::appended(PartitionNumber partition) {
  const auto owned = context_.owned.find(partition);
  if (owned != context_.owned.end()) owned->second.awaits_append = false;
  // It runs later in this instant, so that messages which come together are fetched together.
  if (waits_since_ != kNever && !serve_timer_.armed()) serve_timer_.set_after(0);
}

void Fetcher::serve() {
  if (waits_since_ == kNever) return;
  std::int64_t bytes = 0;
  for (auto& [partition, place] : context_.owned) {
    extend_offer(partition, place);
    bytes += place.offered_bytes;
  }
  if (bytes == 0) return;
  const FetchSpec& spec = context_.spec.fetch;
  if (bytes >= spec.min_bytes || context_.now() >= deadline_) return answer();
  if (deadline_ != kNever) return;
  // Until there was a message, each empty answer would have brought a new fetch.
  deadline_ = next_beat(waits_since_, spec.max_wait, context_.now());
  deadline_timer_.set(deadline_);
}

void Fetcher::extend_offer(PartitionNumber partition, OwnedPartition& place) {
  const QueueId stream = context_.group.subscription(partition).stream;
  const engine::Log& log = *services_.names.log_of(stream);
  if (const StreamIndex first = log.oldest().first_index; place.fetched < first) {
    place.offered = place.fetched = context_.resets_to_earliest() ? first : log.appended();
    place.offered_bytes = 0;
  }
  for (; place.offered < log.appended(); ++place.offered) {
    const std::int64_t bytes =
        std::max(find(partition, place.offered).record->envelope.size_bytes, 1U);
    // The first message is sent whatever its size.
    const std::int64_t room = context_.spec.fetch.max_partition_bytes - place.offered_bytes;
    if (place.offered_bytes > 0 && bytes > room) return;
    place.offered_bytes += bytes;
  }
  if (std::exchange(place.awaits_append, true)) return;
  services_.recorder.streams().await_append(stream, call<&Fetcher::appended>(this, partition));
}

void Fetcher::answer() {
  waits_since_ = kNever;
  ++context_.group.meters().fetches;
  Link& link = context_.connection.downlink();
  for (const auto& [partition, place] : context_.owned) {
    const QueueId stream = context_.group.subscription(partition).stream;
    for (StreamIndex index = place.fetched; index < place.offered; ++index) {
      const engine::LogRecord& record = *find(partition, index).record;
      Task& task = services_.tasks.acquire();
      task = {.body = record.envelope.body,
              .queue = stream,
              .routing_key = record.envelope.routing_key,
              .has_rare_members = true,
              .place_in_stream = static_cast<std::uint32_t>(index)};
      answer_.push_back(task);
      services_.recorder.streams().read(stream, task.body, context_.now() - record.time);
      link.transmit(record.envelope.size_bytes);
    }
  }
  link.send(call<&Fetcher::receive_answer>(this, number_));
}

engine::RecordPosition Fetcher::find(PartitionNumber partition, StreamIndex index) const {
  const StreamSubscription& subscription = context_.group.subscription(partition);
  return services_.names.log_of(subscription.stream)
      ->find(subscription.account.contents().offset_for(index));
}

}  // namespace brokersim
