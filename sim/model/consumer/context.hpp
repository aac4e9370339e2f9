#pragma once

#include <string_view>

#include "sim/model/client_services.hpp"
#include "sim/model/consumer/reader_part.hpp"
#include "sim/model/network/channel.hpp"
#include "sim/scenario/spec/consumer.hpp"

namespace brokersim {

/// A consumer's settings as they are now. The timeline may change them.
struct ConsumerSettings : ConsumerSpec {
  /// The last change of `service` or `speed`.
  Time retimed_at = -1;
  /// Each success is one handling of one message, followed by its ack and nothing else.
  bool just_acks = false;
};

/// What the parts of one consumer instance share.
struct ConsumerContext {
  Scheduler& scheduler;
  Recorder& recorder;
  ClientServices& services;
  Process& process;
  Channel& channel;
  const ConsumerSettings& spec;
  ConsumerMeters& meters;
  Handler handler;
  /// Null unless it reads a stream.
  ReaderPart* reader = nullptr;

  [[nodiscard]] Time now() const { return scheduler.now(); }

  [[nodiscard]] engine::ExchangeId exchange(std::string_view name) const {
    engine::Broker& broker = services.names;
    return broker.exchange_id(broker.vhost(spec.client.vhost), name);
  }

  void trace(const char* step, const Task& task) const {
    if (recorder.is_tracing()) recorder.trace(step, task.body, task.queue, &handler);
  }

  /// It depends on the message, the queue and the attempt, never on the consumer, so variants see
  /// the same handlings.
  [[nodiscard]] std::uint64_t handling_purpose(const Job& job, Purpose purpose) const {
    return services.queues.salt_of(job.queue) + (std::uint64_t{job.handlings} * kPurposeCount) +
           purpose;
  }

  /// The stream for one purpose of the task's current handling.
  [[nodiscard]] Random random_for(const Task& task, Purpose purpose) const {
    Ledger& ledger = recorder.ledger();
    const Job& job = ledger.job(task.body, task.queue);
    return {ledger.identity(task.body).key, handling_purpose(job, purpose)};
  }

  /// For the task's current attempt, in a batch whose other tasks have so much work.
  [[nodiscard]] Duration handling_time(const Task& task, Duration further_work = 0) const {
    Ledger& ledger = recorder.ledger();
    const Identity message = ledger.identity(task.body);
    const std::uint64_t purpose = handling_purpose(ledger.job(task.body, task.queue), for_service);
    const double service = spec.service.draw(message.key, purpose, message.sequence);
    const auto work = static_cast<double>(message.work + further_work);
    return to_duration((service + work) * (1 / spec.speed));
  }

  /// Lets go of a task without a success. The job has this fate unless the broker still has it.
  void let_go(const Task& task, Fate fate) const {
    recorder.ledger().expect_fate(task.body, task.queue, fate);
    recorder.ledger().copy_dropped(task.body, task.queue);
  }

  /// For a chain of tasks that the client loses.
  void lose(Task* tasks, const char* step) const {
    each_task(tasks, [&](Task& task) {
      trace(step, task);
      if (reader != nullptr) reader->dropped(task);
      let_go(task, Fate::lost);
      services.tasks.release(task);
    });
  }
};

}  // namespace brokersim
