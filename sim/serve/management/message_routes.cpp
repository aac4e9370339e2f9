// Publishing and getting messages.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "sim/input/text.hpp"
#include "sim/serve/management/api_channel.hpp"
#include "sim/wire/properties.hpp"

namespace brokersim::serve::api {
namespace {

ApiError channel_error(const engine::Refusal& refusal) {
  return bad_request(
      fmt::format("{} {}", static_cast<int>(refusal.code), engine::reply_text_of(refusal)));
}

/// Like RabbitMQ, it passes over keys that are no property.
engine::Table read_properties(const Json& given) {
  engine::Table properties{{"headers", {table_in(given, "headers")}}};
  for (const char* key : {"content_type", "content_encoding", "correlation_id", "reply_to",
                          "expiration", "message_id", "type", "user_id", "app_id", "cluster_id"}) {
    if (!member(given, key).is_null()) set(properties, key, {checked_name(text_in(given, key))});
  }
  for (const std::string key : {"delivery_mode", "priority", "timestamp"}) {
    const Json& value = member(given, key.c_str());
    if (value.is_null()) continue;
    const std::int64_t number = value.is_number_integer() ? value.get<std::int64_t>() : -1;
    if (number < 0 || (number > 255 && key != "timestamp"))
      throw bad_request(Json::array({"not_int", key}));
    set(properties, key, {number});
  }
  return properties;
}

engine::Message read_message(const Call& call, const Json& body, engine::VhostId vhost) {
  constexpr auto kKeep = engine::Keep::while_used;
  engine::Broker& engine = call.services.broker.engine();
  const wire::SortedProperties properties(read_properties(member(body, "properties")));
  engine::Message message = properties.message;
  message.exchange = engine.exchange_id(vhost, call.exchange("name"), kKeep);
  message.routing_key = engine.intern(checked_name(text_in(body, "routing_key")), kKeep);
  if (properties.reply_to) message.reply_to = engine.intern(*properties.reply_to, kKeep);
  if (!properties.expiration) return message;
  message.expiration_ms = integer_of(*properties.expiration);
  if (message.expiration_ms) return message;
  throw channel_error(refuse(engine::ReplyCode::precondition_failed,
                             "invalid expiration '{}': no_integer", *properties.expiration));
}

Answer publish_message(Call& call) {
  const auto exchange = call.services.inspector().exchange(call["vhost"], call.exchange("name"));
  if (!exchange) throw not_found("exchange_not_found");
  const Json body = call.body();
  require_keys(body, {"routing_key", "properties", "payload", "payload_encoding"});
  Payload payload{.body = text_in(body, "payload")};
  if (const std::string encoding = text_in(body, "payload_encoding"); encoding == "base64") {
    payload.body = bytes_of_base64(payload.body);
  } else if (encoding != "string") {
    throw bad_request(Json::array({"unsupported_encoding", encoding}));
  }

  ApiChannel channel(call, call["vhost"]);
  payload.message = read_message(call, body, channel.vhost());
  const auto outcome = channel.publish(std::move(payload));
  if (!outcome.ok()) throw channel_error(outcome.refusal());
  if (!outcome.value().is_accepted) {
    throw bad_request("rejected Unable to publish message. Check queue limits.");
  }
  return {200, {{"routed", outcome.value().is_routed}}};
}

Json describe_properties(const engine::Broker& engine, const engine::Message& message) {
  const engine::Table properties =
      wire::properties_of(message, engine.name_of(message.reply_to.value_or(engine::Symbol{})));
  // RabbitMQ cannot tell an empty object from an empty list.
  return properties.empty() ? Json::array() : json_of(properties);
}

bool is_utf8(std::string_view bytes) {
  // The check refuses NUL, which a payload may have.
  return std::ranges::all_of(split(bytes, '\0'), [](std::string_view part) {
    return find_invalid_utf8(part) == std::string_view::npos;
  });
}

struct GetRequest {
  std::int64_t count = 0;
  /// Nothing under no_ack.
  std::optional<engine::Verdict> verdict;
  bool wants_base64 = false;
  std::size_t most_bytes = std::string::npos;
};

GetRequest read_get_request(const Json& body) {
  require_keys(body, {"ackmode", "count", "encoding"});
  GetRequest request{.count = *integer_in(body, "count")};
  const std::string mode = text_in(body, "ackmode");
  if (mode == "ack_requeue_true" || mode == "reject_requeue_true") {
    request.verdict = engine::Verdict::requeue;
  } else if (mode == "reject_requeue_false") {
    request.verdict = engine::Verdict::discard;
  } else if (mode != "ack_requeue_false") {
    throw bad_request(
        fmt::format("Invalid ackmode value: {}. Valid values are: ack_requeue_true, "
                    "ack_requeue_false, reject_requeue_true, reject_requeue_false",
                    mode));
  }
  const std::string encoding = text_in(body, "encoding");
  request.wants_base64 = encoding == "base64";
  if (!request.wants_base64 && encoding != "auto") {
    throw bad_request("Unsupported encoding. Please use auto or base64.");
  }
  if (const auto most = integer_in(body, "truncate"); most && *most >= 0)
    request.most_bytes = *most;
  return request;
}

Answer get_messages(Call& call) {
  if (!call.services.inspector().queue(call["vhost"], call["name"])) {
    throw not_found("queue_not_found");
  }
  const GetRequest request = read_get_request(call.body());
  const engine::Broker& engine = call.services.broker.engine();
  Json messages = Json::array();
  engine::DeliveryTag last_tag = 0;
  ApiChannel channel(call, call["vhost"]);
  channel.on_delivery = [&](const engine::Delivery& delivery, const engine::Message& message,
                            const Payload& payload) {
    const std::string_view bytes = std::string_view(payload.body).substr(0, request.most_bytes);
    const bool is_text = !request.wants_base64 && is_utf8(bytes);
    last_tag = delivery.tag;
    messages.push_back({{"exchange", engine.name_of(message.exchange)},
                        {"routing_key", engine.name_of(message.routing_key)},
                        {"redelivered", delivery.redelivered},
                        {"properties", describe_properties(engine, message)},
                        {"payload_bytes", payload.body.size()},
                        {"payload_encoding", is_text ? "string" : "base64"},
                        {"payload", is_text ? std::string(bytes) : http::base64_encoded(bytes)}});
  };

  const engine::Get get{kNone<engine::QueueId>, !request.verdict, call["name"]};
  while (std::ssize(messages) < request.count) {
    const auto answer = channel.call(get);
    if (!answer.ok() && answer.refusal().code == engine::ReplyCode::access_refused) {
      throw not_authorised(engine::reply_text_of(answer.refusal()));
    }
    if (!answer.ok()) throw channel_error(answer.refusal());
    const auto left = std::get<engine::Fetched>(answer.value()).messages_left;
    if (!left) break;
    messages.back()["message_count"] = *left;
  }
  if (request.verdict && last_tag != 0) channel.send({last_tag, *request.verdict, true});
  // In a cluster, the next request must find that the queue has heard of this.
  channel.call(engine::QueueDeclaration{.name = call["name"], .passive = true});
  return {200, std::move(messages)};
}

}  // namespace

std::vector<Route> message_routes() {
  return {{"POST", "exchanges/:vhost/:name/publish", Role::management, publish_message},
          {"POST", "queues/:vhost/:name/get", Role::management, get_messages}};
}

}  // namespace brokersim::serve::api
