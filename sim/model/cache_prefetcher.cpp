#include "sim/model/cache_prefetcher.hpp"

#include "engine/core/prefetch.hpp"
#include "sim/kernel/huge_pages.hpp"
#include "sim/model/consumer/consumer.hpp"

namespace brokersim {
namespace {

void prefetch_settings(const ConsumerSettings& spec) { prefetch(spec.service, spec.just_acks); }

}  // namespace

CachePrefetcher::CachePrefetcher(Scheduler& scheduler, Recorder& recorder,
                                 const QueueDirectory& queues, const engine::Broker& broker)
    : scheduler_(scheduler),
      recorder_(recorder),
      queues_(queues),
      in_broker_(broker.prefetcher()) {}

void CachePrefetcher::watch(engine::ChannelId channel, const Client& consumer) {
  if (channel == kNone<engine::ChannelId>) return;
  if (consumer_on_.size() <= index_of(channel)) consumer_on_.resize(index_of(channel) + 1);
  consumer_on_[index_of(channel)] = &static_cast<const Consumer&>(consumer);
}

void CachePrefetcher::count_consumer() {
  ++consumer_count_;
  has_long_lines_ =
      consumer_count_ >= kCrowd && consumer_count_ >= 2 * recorder_.meters().queues.size();
  if (consumer_count_ != kCrowd) return;
  are_needed_ = true;
  scheduler_.preview_with([this](const Action& action) { expect_event(action); });
}

[[gnu::flatten]] void CachePrefetcher::expect_messages(MessageClass& messages, std::uint32_t sender,
                                                       std::uint64_t sequence) {
  if (messages.key_count() < MessageClass::kKeysAhead) return;
  const engine::Symbol key = messages.key_ahead(recorder_.ledger(), sender, sequence + kAhead);
  expect_delivery(in_broker_.expect_publish(messages.exchange(), key));
}

[[gnu::flatten]] void CachePrefetcher::follow_line(engine::ChannelId served) {
  const auto turn = in_broker_.follow_line(served);
  if (turn.queue != kNone<QueueId>) expect_delivery(turn);
}

void CachePrefetcher::prefetch_parts(const Consumer& consumer) {
  prefetch_front(consumer, consumer.channel_.far_end_.attempt_);
  prefetch(consumer.context_, consumer.inbox_.waiting_);
}

void CachePrefetcher::expect_delivery(engine::CachePrefetcher::Turn turn) {
  if (turn.queue != kNone<QueueId>) {
    const QueueMeters& meters = recorder_.meters_of(turn.queue);
    prefetch(meters.enqueued, meters.unacked);
    if (turn.channel != kNone<engine::ChannelId>) meters.wait.prefetch_header();
    queues_.prefetch_salt(turn.queue);
  }
  const std::size_t channel = index_of(turn.channel);
  deliveries_.advance(
      channel < consumer_on_.size() ? consumer_on_[channel] : nullptr,
      [](const Consumer* consumer) {
        prefetch_parts(*consumer);
        return true;
      },
      [](const Consumer* consumer) {
        const ConsumerContext& context = consumer->context_;
        __builtin_prefetch(&consumer->connection_);
        prefetch_settings(context.spec);
        prefetch(context.meters.buffered);
        if (consumer->free_worker_ != nullptr) context.meters.buffer.prefetch_header();
        const Worker* worker = consumer->free_worker_;
        worker != nullptr ? prefetch_front(*worker, worker->is_handling_)
                          : consumer->inbox_.waiting_.prefetch_back();
        return worker != nullptr;
      },
      [](const Consumer* consumer) {
        if (const Worker* worker = consumer->free_worker_) prefetch(worker->busy_workers_);
        return true;
      });
}

[[gnu::flatten]] void CachePrefetcher::expect_event(const Action& action) {
  using HandlingTimer = decltype(Worker::handling_timer_);
  __builtin_prefetch(action.target);
  if (!HandlingTimer::made(action)) return;
  if (++handlings_ == kLongRun) use_huge_pages_around(action.target);
  const auto on_worker = [](const auto& stage) {
    return [stage](const void* timer) {
      const Worker& worker = static_cast<const HandlingTimer*>(timer)->owner();
      if (worker.tasks_ != nullptr) stage(worker, *worker.tasks_);
      return worker.tasks_ != nullptr;
    };
  };
  Ledger& ledger = recorder_.ledger();
  auto acking = kNone<engine::ChannelId>;
  ends_of_handlings_.advance(
      action.target,
      [](const void* timer) {
        __builtin_prefetch(static_cast<const char*>(timer) + kCacheLine);
        return true;
      },
      on_worker([](const Worker& worker, const Task& task) {
        prefetch_front(task, task.is_plain);
        prefetch_parts(worker.consumer_);
      }),
      on_worker([&](const Worker& worker, const Task& task) {
        const Consumer& consumer = worker.consumer_;
        const ConsumerContext& context = worker.context_;
        const QueueMeters& queue = recorder_.meters_of(task.queue);
        prefetch(ledger[task.body]);
        __builtin_prefetch(&consumer.channel_.far_end_.endpoint_);
        __builtin_prefetch(&consumer.connection_);
        prefetch_settings(context.spec);
        prefetch(context.meters.buffered);
        prefetch(queue.enqueued, queue.unacked);
        queues_.prefetch_salt(task.queue);
        const Task* next = consumer.inbox_.next();
        next != nullptr ? __builtin_prefetch(next) : prefetch(worker.busy_workers_);
        acking = consumer.channel_.far_end_.id();
      }));
  const Body successor = in_broker_.expect_ack(acking);
  if (successor != kNone<Body> && !is_reply(successor)) prefetch(ledger[successor]);
}

}  // namespace brokersim
