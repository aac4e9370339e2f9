#include "sim/serve/broker/real_messages.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "sim/metrics/streams/stream_ledger.hpp"

namespace brokersim::serve {
namespace {

// What the engine's and the ledger's records take, beside a payload's own bytes.
constexpr std::int64_t kBytesOfCopy = 100;
constexpr std::int64_t kBytesOfPayload = 500;

std::size_t bytes_of(const engine::Field& field);

std::size_t bytes_of(const engine::Table& table) {
  std::size_t bytes = 0;
  for (const auto& [key, field] : table)
    bytes += sizeof(std::string) + key.size() + bytes_of(field);
  return bytes;
}

std::size_t bytes_of(const engine::Field& field) {
  std::size_t bytes = sizeof(field);
  if (const auto* text = field.as<std::string>()) bytes += text->size();
  if (const auto* table = field.as<engine::Table>()) bytes += bytes_of(*table);
  if (const auto* array = field.as<engine::Array>()) {
    for (const engine::Field& item : *array) bytes += bytes_of(item);
  }
  return bytes;
}

std::int64_t bytes_of(const Payload& payload) {
  std::size_t bytes = payload.body.capacity() + payload.properties.capacity();
  if (const auto& rare = payload.message.properties) {
    bytes += bytes_of(rare->headers) + bytes_of(rare->others);
  }
  return kBytesOfPayload + static_cast<std::int64_t>(bytes);
}

/// A payload that is part of a sum for as long as it lives.
class CountedPayload : public Payload {
 public:
  CountedPayload(Payload payload, std::shared_ptr<std::int64_t> sum)
      : Payload(std::move(payload)), bytes_(bytes_of(*this)), sum_(std::move(sum)) {
    *sum_ += bytes_;
  }
  ~CountedPayload() { *sum_ -= bytes_; }
  CountedPayload(const CountedPayload&) = delete;
  CountedPayload& operator=(const CountedPayload&) = delete;

 private:
  std::int64_t bytes_;
  std::shared_ptr<std::int64_t> sum_;
};

/// The number of the simulated request that a real reply answers.
std::uint64_t request_answered_by(const engine::Message& reply) {
  std::uint64_t sequence = kReplyFlag - 1;
  const engine::Field* id = correlation_id_of(reply);
  if (const auto* text = id != nullptr ? id->as<std::string>() : nullptr) {
    std::from_chars(text->data(), text->data() + text->size(), sequence);
  }
  return sequence;
}

}  // namespace

RealMessages::RealMessages(ClientServices& services, bool counts_completions, Duration reply_time)
    : recorder_(services.recorder),
      ledger_(services.ledger()),
      names_(services.names),
      counts_completions_(counts_completions),
      reply_time_(reply_time),
      producer_(recorder_.meters().producers.back()),
      consumer_(recorder_.meters().consumers.back()),
      lineage_{services.key.with("real clients"),
               services.messages.add({}, nullptr, "/", "").number()},
      sender_(recorder_.add_sender(producer_, 0, lineage_)) {}

std::int64_t RealMessages::memory_bytes() const {
  return *payload_bytes_ + (kBytesOfCopy * static_cast<std::int64_t>(ledger_.copies_in_broker()));
}

engine::Message RealMessages::enter(Payload payload) {
  payload.message.size_bytes = static_cast<std::uint32_t>(payload.body.size());
  engine::Message message = payload.message;
  const bool is_by_name = names_.name_of(message.exchange).empty();
  if (is_by_name && callers_.contains(message.routing_key)) {
    message.body = reply_body(request_answered_by(message));
    return message;
  }
  ++producer_.generated;
  ++producer_.published;
  const std::uint64_t sequence = published_++;
  const Time now = recorder_.now();
  message.body = ledger_.create_real(
      {now, lineage_.key.with(sequence), 0, sequence, sender_, lineage_.message_class},
      std::make_shared<const CountedPayload>(std::move(payload), payload_bytes_));
  if (reply_time_ > 0 && is_by_name &&
      names_.name_of(message.routing_key).starts_with(kReplyAddress)) {
    ledger_.claim(message.body);
    replies_under_way_[message.body] = now + reply_time_;
  }
  return message;
}

void RealMessages::release(Body body) {
  if (!is_reply(body)) ledger_.release(body);
}

std::shared_ptr<const Payload> RealMessages::payload_of(const engine::Message& message) {
  if (auto real = is_reply(message.body) ? nullptr : ledger_.payload(message.body)) return real;
  return std::make_shared<const CountedPayload>(Payload{message, "", made_up_body(message)},
                                                payload_bytes_);
}

/// JSON that says as much as fits, and then spaces.
std::string RealMessages::made_up_body(const engine::Message& message) const {
  std::string body = "{}";
  if (!is_reply(message.body)) {
    const Identity identity = ledger_.identity(message.body);
    const auto [meters, instance] = recorder_.sender(identity.sender);
    // A producer's id may be any text, and JSON would have to escape these.
    std::string producer = meters->id;
    std::erase_if(producer,
                  [](unsigned char one) { return one < ' ' || one == '"' || one == '\\'; });
    for (std::string shorter : {fmt::format(R"({{"producer":"{}","instance":{},"sequence":{}}})",
                                            producer, instance, identity.sequence),
                                fmt::format(R"({{"sequence":{}}})", identity.sequence)}) {
      if (shorter.size() > message.size_bytes) continue;
      body = std::move(shorter);
      break;
    }
  }
  body.resize(message.size_bytes, ' ');
  return body;
}

std::shared_ptr<const Payload> RealMessages::present(const engine::Delivery& delivery,
                                                     engine::Message& message) {
  if (is_reply(delivery.body)) return payload_of(message);
  if (delivery.queue != kNone<QueueId>) {
    if (message.reply_to && !ledger_.payload(delivery.body)) address_reply(message);
    return payload_of(message);
  }
  if (reply_time_ > 0 && replies_under_way_.erase(delivery.body) == 0) return nullptr;
  auto payload = payload_of(message);
  ledger_[delivery.body].transit = Fate::forwarded;
  if (counts_completions_) {
    recorder_.count_completion({delivery.body}, ledger_[delivery.body], QueueId{}, consumer_);
  }
  if (reply_time_ > 0) ledger_.release(delivery.body);
  return payload;
}

/// A simulated request gets the correlation id by which its reply will be known.
void RealMessages::address_reply(engine::Message& request) {
  // This keeps the name for good.
  callers_.insert(names_.intern(names_.name_of(*request.reply_to)));
  engine::Properties properties = request.properties ? *request.properties : engine::Properties{};
  engine::set(properties.others, kCorrelationId,
              {std::to_string(std::uint64_t{ledger_[request.body].sequence})});
  request.properties = std::make_shared<const engine::Properties>(std::move(properties));
}

void RealMessages::complete(const Held& held) {
  Job& job = ledger_.job(held.body, held.queue);
  if (counts_completions_) {
    ClientTime spent = ledger_.time_in_clients(held.body);
    spent.in_handling += recorder_.now() - held.since;
    consumer_.service.record(recorder_.now() - held.since);
    recorder_.succeeded({held.body, held.routing_key, spent}, job, {&consumer_});
  }
  job.fate = Fate::completed;
  ledger_.copy_dropped(held.body, held.queue);
}

void RealMessages::read_from_stream(const Held& held) {
  if (counts_completions_) {
    recorder_.count_completion({held.body, held.routing_key}, ledger_[held.body], held.queue,
                               consumer_);
  }
  ledger_.copy_dropped(held.body, held.queue);
  recorder_.streams().delivery_ended(held.queue);
}

void RealMessages::forget_lost_replies() {
  const Time now = recorder_.now();
  if (replies_under_way_.empty() || now < next_search_) return;
  next_search_ = now + reply_time_;
  std::erase_if(replies_under_way_, [&](const auto& reply) {
    if (reply.second < now) ledger_.release(reply.first);
    return reply.second < now;
  });
}

}  // namespace brokersim::serve
