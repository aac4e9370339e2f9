#include "sim/model/relay/relay.hpp"

#include <utility>

namespace brokersim::relay {
namespace {

/// A relay offers a refused message again at once, and so spins while its destination is full. Each
/// turn must take some time, even on an ideal broker.
constexpr Duration kTimeToRequeue = 100 * kMicrosecond;
/// Bounds the memory when every message has properties of its own, as dead letters have.
constexpr std::size_t kMostRewritten = 1024;
constexpr const char* kRelayTag = "relay";
constexpr std::string_view kDirectReplyTo = "amq.rabbitmq.reply-to.";

}  // namespace

void prepend_to(engine::Table& table, std::string_view key, engine::Table entry) {
  const auto* earlier = engine::find_as<engine::Array>(table, key);
  engine::Array entries{{std::move(entry)}};
  if (earlier != nullptr) entries.insert(entries.end(), earlier->begin(), earlier->end());
  engine::set(table, key, {std::move(entries)});
}

Relay::Relay(const RelayServices& services, const RelaySpec& spec, RelayMeters& meters)
    : services_(services),
      spec_(spec),
      scheduler_(services.clients.scheduler),
      names_(services.clients.names),
      recorder_(services.clients.recorder),
      ledger_(recorder_.ledger()),
      meters_(meters),
      source_(*this, spec.source, "source"),
      destination_(*this, spec.destination, "destination"),
      restart_timer_(services.clients.environment, this),
      requeue_timer_(services.clients.environment, this) {
  const RelayEnd& to = spec.destination;
  if (to.exchange) exchange_ = names_.exchange_id(vhost_of(to), *to.exchange);
  if (to.routing_key) routing_key_ = names_.intern(*to.routing_key);
}

std::uint64_t Relay::copies_held() const {
  std::uint64_t copies =
      source_.channel.deliveries_on_the_way() + waiting_.size() + refused_.size();
  for (std::size_t i = 0; i < unconfirmed_.size(); ++i)
    copies += unconfirmed_[i] != nullptr ? 1 : 0;
  return copies;
}

// The two ends.

Relay::End::End(Relay& owner, const RelayEnd& written, const char* name)
    : relay(owner),
      spec(written),
      path(owner.spec_.path() + "." + name),
      line(owner.services_.dialler.line_for(owner.spec_.site, written, path)),
      channel(*line.connection, owner.services_.clients.environment, *this, written.client, nullptr,
              path) {}

/// The real plugins ask whether a queue exists, and take it as it is if it does.
void Relay::End::add_setup(std::vector<engine::Method>& methods) const {
  const RelaySpec& whole = relay.spec_;
  if (spec.queue) {
    engine::QueueDeclaration queue = *spec.queue;
    const auto exists = [&] {
      return relay.names_.depth(relay.names_.queue_id(relay.vhost_of(spec), queue.name))
          .has_value();
    };
    // An exclusive queue of an earlier connection may outlast that, as on a node that has crashed.
    while (queue.exclusive && exists()) {
      relay.services_.clients.queues.add(whole.source_queue_id, queue.name += "'");
    }
    queue.passive |= exists() && whole.kind != RelaySpec::Kind::exchange_link;
    methods.emplace_back(std::move(queue));
  }
  if (this == &relay.source_) {
    if (whole.ack != RelaySpec::Ack::no_ack)
      methods.emplace_back(engine::SetPrefetch{whole.prefetch});
    relay.add_bindings(methods);
  } else if (whole.ack == RelaySpec::Ack::on_confirm) {
    methods.emplace_back(engine::SelectConfirms{});
  }
}

std::size_t Relay::End::setup_round_trips() const { return round_trips_to_set_up(spec); }

void Relay::End::queue_declared(QueueId queue) {
  ready = relay.names_.depth(queue).value_or(engine::QueueDepth{}).ready;
}

void Relay::End::channel_opened() {
  if (this == &relay.destination_) return relay.source_.channel.open();
  relay.began(ready);
}

// Starting and stopping.

void Relay::start() {
  ++starts_;
  outages_ = 0;
  reconcile(true);
}

std::function<void()> Relay::stop(bool is_clean) {
  ++outages_;
  reconcile(is_clean);
  return [this, starts = starts_] {
    if (starts != starts_) return;
    --outages_;
    reconcile(true);
  };
}

void Relay::set_enabled(bool enabled) {
  is_enabled_ = enabled;
  reconcile(true);
}

void Relay::reconcile(bool is_clean) {
  const bool is_wanted = is_enabled_ && outages_ == 0;
  if (is_wanted == (state_ != State::off)) return;
  if (is_wanted) {
    has_failed_before_ = false;
    set_state(State::down);
    return connect();
  }
  if (is_clean && source_.channel.is_open()) clean_up();
  disconnect();
  set_state(State::off);
}

void Relay::run() {
  set_state(State::running);
  forward_waiting();
}

void Relay::set_state(State state) {
  state_ = state;
  meters_.running.set(state == State::running ? 1 : 0, scheduler_.now());
  meters_.down.set(state == State::down ? 1 : 0, scheduler_.now());
}

void Relay::disconnect() {
  restart_timer_.cancel();
  requeue_timer_.cancel();
  source_.channel.close();
  destination_.channel.close();
  is_subscribed_ = false;
  disconnected();
  while (!waiting_.empty()) let_go(*waiting_.take_front().task);
  while (!unconfirmed_.empty()) {
    if (Task* task = unconfirmed_.take_front()) let_go(*task);
  }
  first_unconfirmed_ = 1;
  each_task(refused_.take_all(), [this](Task& task) { let_go(task); });
}

/// RabbitMQ's supervisor allows one restart without a delay, and never forgets that it was used.
void Relay::fail(const End& end) {
  ++meters_.disconnects;
  const bool is_shut_down =
      end.spec.site == spec_.site && services_.broker.has_stopped(end.line.node());
  if (is_shut_down && source_.channel.is_open()) clean_up();
  disconnect();
  set_state(State::down);
  const bool waits = std::exchange(has_failed_before_, true) || spec_.reconnect_delay == kNever;
  restart_timer_.set_after(waits ? spec_.reconnect_delay : 0);
}

// Messages.

void Relay::subscribe() {
  is_subscribed_ = true;
  // With no name, it is for the queue that the channel declared last.
  source_.channel.send_setup(engine::Subscription{.consumer_tag = kRelayTag,
                                                  .no_ack = spec_.ack == RelaySpec::Ack::no_ack,
                                                  .arguments = spec_.consumer_arguments});
}

void Relay::cancel() {
  is_subscribed_ = false;
  source_.channel.send(engine::Cancel{kRelayTag});
}

void Relay::receive(Task& task) {
  ++meters_.received;
  meters_.redelivered += task.earlier_deliveries > 0 ? 1 : 0;
  meters_.held.add(1, scheduler_.now());
  ledger_.expect_fate(task.body, task.queue, Fate::lost);
  waiting_.push_back({&task, source_.line.messages->take(task.tag)});
  forward_waiting();
}

void Relay::forward_waiting() {
  while (is_running() && !waiting_.empty() && !destination_.channel.is_blocked() && may_forward()) {
    Waiting next = waiting_.take_front();
    forward(*next.task, std::move(next.message));
  }
}

void Relay::forward(Task& task, engine::Message message) {
  message.exchange =
      exchange_ ? *exchange_
                : names_.exchange_id(vhost_of(spec_.destination), names_.name_of(message.exchange));
  message.routing_key = routing_key_.value_or(message.routing_key);
  // Such an address names a channel, which another cluster does not know.
  if (message.reply_to && spec_.source.site != spec_.destination.site &&
      names_.name_of(*message.reply_to).starts_with(kDirectReplyTo)) {
    message.reply_to = names_.intern(std::string(kDirectReplyTo) + "elsewhere");
  }
  prepare(message);
  ++meters_.forwarded;
  meters_.age.record(scheduler_.now() - ledger_[task.body].born);
  recorder_.trace(spec_.is_shovel() ? "shovelled" : "federated", task.body, task.queue, meters_);
  destination_.channel.forward({std::move(message), task.queue, Fate::moved});
  if (spec_.ack != RelaySpec::Ack::on_confirm) return finish(task, engine::Verdict::ack);
  // A stream delivers nothing again.
  if (names_.log_of(task.queue) == nullptr) ledger_.await_confirm(task.body, task.queue);
  unconfirmed_.push_back(&task);
}

void Relay::rewrite_properties(engine::Message& message) {
  if (rewritten_.size() >= kMostRewritten) rewritten_.clear();
  auto& after = rewritten_[message.properties];
  if (!after) {
    engine::Properties properties = message.properties ? *message.properties : engine::Properties{};
    rewrite(properties);
    after = std::make_shared<const engine::Properties>(std::move(properties));
  }
  message.properties = after;
}

void Relay::confirmed(std::uint64_t number, bool accepted) {
  Task& task = *std::exchange(unconfirmed_[number - first_unconfirmed_], nullptr);
  for (; !unconfirmed_.empty() && unconfirmed_.front() == nullptr; ++first_unconfirmed_) {
    unconfirmed_.pop_front();
  }
  if (accepted) {
    ledger_.confirm(task.body, task.queue);
    return finish(task, engine::Verdict::ack);
  }
  ++meters_.nacked;
  Fate& fate = ledger_.job(task.body, task.queue).fate;
  if (fate == Fate::moved) fate = Fate::lost;
  refused_.push_back(task);
  if (!requeue_timer_.armed()) requeue_timer_.set_after(kTimeToRequeue);
}

void Relay::requeue_refused() {
  Task& task = refused_.take_front();
  if (!refused_.empty()) requeue_timer_.set_after(kTimeToRequeue);
  finish(task, engine::Verdict::requeue);
}

void Relay::finish(Task& task, engine::Verdict verdict) {
  if (spec_.ack != RelaySpec::Ack::no_ack) source_.channel.settle({task.tag, verdict});
  let_go(task);
  finished_one();
}

void Relay::let_go(Task& task) {
  meters_.held.add(-1, scheduler_.now());
  ledger_.expect_fate(task.body, task.queue, Fate::lost);
  ledger_.copy_dropped(task.body, task.queue);
  services_.clients.tasks.release(task);
}

}  // namespace brokersim::relay
