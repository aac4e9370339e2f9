#include "engine/channel/publishing.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/statistics.hpp"
#include "engine/topology/client_view.hpp"
#include "engine/topology/death_headers.hpp"

namespace brokersim::engine {
namespace {

template <typename T>
std::span<const T> part_of(const std::vector<T>& all, std::size_t begin, std::size_t end) {
  return std::span(all).subspan(begin, end - begin);
}

}  // namespace

Status Publishing::publish(const Message& message, const std::optional<Symbol>& reply_address) {
  return usually(try_shortcut(message)) ? Status{} : publish_in_steps(message, reply_address);
}

bool Publishing::try_shortcut(const Message& message) {
  const auto* shortcut = catalog_.routes().find_shortcut(message.exchange, message.routing_key);
  if (rarely(shortcut == nullptr) || rarely(shortcut->vhost != vhost_) ||
      rarely(mode_ != Mode::plain) || MessageStore::needs_annotations(message) ||
      rarely(message.size_bytes > context_.settings.max_message_bytes)) {
    return false;
  }
  Queue& queue = *shortcut->queue;
  if (!shortcut->is_default_exchange) {
    context_.observer.passed(message.exchange, message.body, RoutingOutcome::routed);
  }
  const Envelope envelope = MessageStore::wrap_without_annotations(message);
  if (rarely(context_.peers != nullptr)) {
    client_.publish(queue, envelope, kNoAnswer);
  } else {
    queue.enqueue(envelope, client_.sender());
  }
  return true;
}

void Publishing::remember_shortcut(const Envelope& envelope, const Route& route) {
  if (route.sole_queue == nullptr || !route.cacheable || !route.later_passes.empty() ||
      envelope.annotated() || context_.statistics != nullptr)
    return;
  if (route.first_pass && route.first_pass->outcome != RoutingOutcome::routed) return;
  catalog_.routes().add_shortcut(envelope, {route.sole_queue, vhost_, !route.first_pass});
}

[[gnu::noinline, gnu::flatten]] Status Publishing::publish_in_steps(
    const Message& message, const std::optional<Symbol>& reply_address) {
  const ExchangeSlot& slot = catalog_[message.exchange];
  if (message.size_bytes > context_.settings.max_message_bytes || !slot.exchange ||
      slot.vhost != vhost_ || slot.exchange->declaration.internal) [[unlikely]] {
    return refuse_entry(message);
  }
  Envelope envelope = context_.messages.wrap(message);
  if (envelope.annotated()) [[unlikely]] {
    if (Status status = check_annotations(envelope, reply_address); !status.ok()) {
      context_.messages.drop(envelope);
      return status;
    }
  }

  const Route& route = transport_.route(envelope, client_.node());
  if (rarely(context_.statistics != nullptr)) {
    count_publish(message, route);
    if (!transactional()) count_copies(envelope, route);
  }
  if (mode_ == Mode::transactions) [[unlikely]] {
    withhold(envelope, route, message.mandatory);
    return {};
  }
  if (mode_ == Mode::plain) remember_shortcut(envelope, route);
  const bool returns = rarely(message.mandatory) && route.leads_nowhere();
  Ticket ticket = kNoAnswer;
  if (rarely(mode_ == Mode::confirms)) expect_answers(ticket = open_ticket(), route);
  if (!transport_.deliver(route, envelope, client_, ticket)) [[unlikely]] {
    context_.observer.unroutable(envelope.body);
  }
  if (rarely(returns)) send_return(envelope);
  if (rarely(ticket != kNoAnswer)) answered(ticket, Admission::taken);
  context_.messages.drop(envelope);
  return {};
}

[[gnu::noinline]] void Publishing::count_publish(const Message& message, const Route& route) {
  Statistics& statistics = *context_.statistics;
  statistics.count(Figure::publish, channel_);
  ++statistics.of(message.exchange)[Figure::publish];
  if (!route.leads_nowhere()) return;
  statistics.count(message.mandatory ? Figure::return_unroutable : Figure::drop_unroutable,
                   channel_);
}

[[gnu::noinline]] void Publishing::count_copies(const Envelope& envelope,
                                                const Route& route) const {
  Statistics& statistics = *context_.statistics;
  statistics.of(envelope.exchange)[Figure::publish_out] += route.queues.size();
  for (const Queue* queue : route.queues) ++statistics.of(queue->id())[Figure::publish];
}

Ticket Publishing::open_ticket() {
  unconfirmed_.push_back({});
  return first_unconfirmed_ + unconfirmed_.size() - 1;
}

void Publishing::expect_answers(Ticket ticket, const Route& route) {
  unconfirmed_[ticket - first_unconfirmed_].answers_due += route.queues.size();
}

[[gnu::noinline]] void Publishing::answered(Ticket ticket, Admission admission) {
  const std::size_t position = ticket - first_unconfirmed_;
  invariant(position < unconfirmed_.size() && unconfirmed_[position].answers_due > 0,
            "each queue answers a publish once");
  Unconfirmed& publish = unconfirmed_[position];
  // RabbitMQ overlooks a message that was withheld from a quorum queue, and commits.
  if (!transactional() || admission != Admission::withheld) {
    publish.admission = std::max(publish.admission, admission);
  }
  if (--publish.answers_due > 0) return;
  const bool is_accepted = publish.admission == Admission::taken;
  for (; !unconfirmed_.empty() && unconfirmed_.front().answers_due == 0; ++first_unconfirmed_) {
    unconfirmed_.pop_front();
  }
  if (!transactional()) {
    if (rarely(context_.statistics != nullptr) && is_accepted)
      context_.statistics->count(Figure::confirm, channel_);
    return responder_.reply(Confirm{ticket, is_accepted});
  }
  if (is_accepted) return responder_.answer(Committed{});
  responder_.fail(refuse(ReplyCode::precondition_failed, on_wire("partial tx completion"),
                         "a queue refused part of the transaction"));
  responder_.end_call();
}

[[gnu::noinline]] Refusal Publishing::refuse_entry(const Message& message) const {
  const ExchangeSlot& slot = catalog_[message.exchange];
  if (message.size_bytes > context_.settings.max_message_bytes) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("message size {} is larger than configured max size {}",
                          message.size_bytes, context_.settings.max_message_bytes),
                  "a message of {} bytes is over the limit of {}", message.size_bytes,
                  context_.settings.max_message_bytes);
  }
  if (!slot.exchange || slot.vhost != vhost_) {
    return not_found(catalog_[vhost_].exchange(slot.name));
  }
  return refuse(ReplyCode::access_refused,
                on_wire("cannot publish to internal {}", slot.resource().in_full()),
                "exchange '{}' is internal", slot.name);
}

[[gnu::noinline]] Status Publishing::check_annotations(Envelope& envelope,
                                                       const std::optional<Symbol>& reply_address) {
  Annotations& notes = context_.messages.edit(envelope);
  if (notes.reply_to == reply_addresses_.pseudo_queue()) {
    if (!reply_address) {
      return refuse(ReplyCode::precondition_failed, on_wire("fast reply consumer does not exist"),
                    "the channel does not consume from {}", ReplyAddresses::kPseudoQueue);
    }
    notes.reply_to = reply_address;
  }
  if (notes.expiration_ms &&
      (*notes.expiration_ms < 0 || *notes.expiration_ms > kLongestExpiryMs)) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("invalid expiration '{}': {}", *notes.expiration_ms,
                          FieldRule::integer().erlang_complaint({*notes.expiration_ms})),
                  "expiration must be a whole number of milliseconds, at most ten years");
  }
  if (!notes.digest) return {};
  if (context_.settings.version == Version::v3_13) {
    inherit_deaths(notes, vhost_, catalog_);
  }
  if (const auto& refusal = notes.digest->refusal) return *refusal;
  if (const auto& user = notes.digest->user_id; user && user_ != nullptr && *user != *user_) {
    return refuse(
        ReplyCode::precondition_failed,
        on_wire("user_id property set to '{}' but authenticated user was '{}'", *user, *user_),
        "user_id is '{}', but the user is '{}'", *user, *user_);
  }
  return {};
}

[[gnu::noinline]] void Publishing::send_return(const Envelope& envelope) {
  Message message = client_view(envelope, 0, context_, catalog_);
  message.mandatory = true;
  responder_.reply(Returned{std::move(message)});
}

Status Publishing::select_confirms() {
  if (mode_ == Mode::transactions) {
    return refuse(ReplyCode::precondition_failed, on_wire("cannot switch from tx to confirm mode"),
                  "a transactional channel cannot use confirms");
  }
  mode_ = Mode::confirms;
  return {};
}

Status Publishing::select_transactions() {
  if (mode_ == Mode::confirms) {
    return refuse(ReplyCode::precondition_failed, on_wire("cannot switch from confirm to tx mode"),
                  "a channel with confirms cannot use transactions");
  }
  mode_ = Mode::transactions;
  return {};
}

[[gnu::noinline]] void Publishing::withhold(const Envelope& envelope, const Route& route,
                                            bool mandatory) {
  for (const Queue* queue : route.queues)
    targets_.push_back({queue->id(), queue->settings().type, queue->serial()});
  bool has_left = !route.delays.empty();
  for (const Symbol address : route.replies) {
    // 3.13 delivers a direct reply while it routes it.
    if (context_.settings.version == Version::v3_13) {
      has_left |= reply_addresses_.send({address, envelope}, client_.node());
    } else {
      replies_.push_back(address);
    }
  }
  uncommitted_.push_back(
      {envelope, mandatory && route.leads_nowhere(), has_left, targets_.size(), replies_.size()});
  context_.observer.held({.place = Place::transaction, .body = envelope.body});
  // The plugin takes a message while it is routed, so a transaction does not hold it back.
  transport_.start_delays(route, envelope, client_.node());
}

Status Publishing::commit(const std::unordered_set<QueueId>& remembered) {
  Sender& sender = *client_.sender();
  const auto known_to_be_gone = [&](const Target& target) {
    // 3.13 goes on past a queue that has gone.
    if (context_.settings.version == Version::v3_13) return false;
    if (catalog_[target.queue].queue) return false;
    const bool was_told = sender.gate_states[target.queue].known_since > target.serial;
    return was_told || !remembered.contains(target.queue);
  };
  invariant(unconfirmed_.empty(), "a channel commits one transaction at a time");
  sender.batch = context_.next_serial();
  responder_.begin_call();
  const Ticket ticket = open_ticket();
  QueueId gone = kNone<QueueId>;
  Uncommitted previous;
  for (const Uncommitted& message : uncommitted_) {
    const auto targets = part_of(targets_, previous.targets_end, message.targets_end);
    const auto missing = std::ranges::find_if(targets, known_to_be_gone);
    if (gone == kNone<QueueId> && missing != targets.end()) gone = missing->queue;
    gone != kNone<QueueId> ? release(message, false) : send(message, previous, ticket);
    previous = message;
  }
  sender.batch = 0;
  forget_transaction();
  if (gone != kNone<QueueId>) {
    return refuse(
        ReplyCode::resource_error,
        on_wire(R"(failed to deliver message: {{not_found,{{resource,<<"{}">>,queue,<<"{}">>}}}})",
                catalog_[gone].vhost_name, catalog_[gone].name),
        "a queue of the transaction has gone");
  }
  answered(ticket, Admission::taken);
  return {};
}

void Publishing::send(const Uncommitted& message, const Uncommitted& previous, Ticket ticket) {
  const bool misses_classic_queue = std::ranges::any_of(
      part_of(targets_, previous.targets_end, message.targets_end), [&](const Target& target) {
        return target.type == QueueType::classic && find_target(target) == nullptr;
      });
  if (misses_classic_queue) unconfirmed_.back().admission = Admission::refused;
  const Route& route = route_of(message, previous);
  expect_answers(ticket, route);
  if (context_.statistics != nullptr) count_copies(message.envelope, route);
  const bool went_on = transport_.deliver(route, message.envelope, client_, ticket);
  if (!went_on && !message.has_left) context_.observer.unroutable(message.envelope.body);
  if (message.returns) send_return(message.envelope);
  release(message, went_on);
}

/// A classic queue is addressed as a process, and the others by their names.
Queue* Publishing::find_target(const Target& target) const {
  Queue* queue = catalog_[target.queue].queue.get();
  if (queue == nullptr || queue->settings().type != target.type) return nullptr;
  return target.type != QueueType::classic || queue->serial() == target.serial ? queue : nullptr;
}

const Route& Publishing::route_of(const Uncommitted& message, const Uncommitted& previous) {
  Route& route = committed_route_;
  route.queues.clear();
  for (const Target& target : part_of(targets_, previous.targets_end, message.targets_end)) {
    if (Queue* queue = find_target(target)) route.queues.push_back(queue);
  }
  const auto replies = part_of(replies_, previous.replies_end, message.replies_end);
  route.replies.assign(replies.begin(), replies.end());
  return route;
}

void Publishing::rollback() {
  for (const Uncommitted& message : uncommitted_) release(message, false);
  forget_transaction();
}

void Publishing::release(const Uncommitted& message, bool went_on) {
  context_.observer.released({.place = Place::transaction, .body = message.envelope.body},
                             went_on || message.has_left);
  context_.messages.drop(message.envelope);
}

void Publishing::forget_transaction() {
  uncommitted_.clear();
  targets_.clear();
  replies_.clear();
}

void Publishing::list_names(Names& names) const {
  for (const Target& target : targets_) names.queues.push_back(target.queue);
  names.symbols.insert(names.symbols.end(), replies_.begin(), replies_.end());
}

void Publishing::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (const Uncommitted& message : uncommitted_) {
    visit({.place = Place::transaction, .body = message.envelope.body});
  }
}

}  // namespace brokersim::engine
