#include "sim/script/methods.hpp"

#include <charconv>
#include <memory>

namespace brokersim::script {
namespace {

using Answer = engine::Result<Json>;

/// Negative, which the broker refuses, if the text is not a whole number.
std::int64_t expiration_ms(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? count : -1;
}

/// A visitor of Method.
class MethodSender {
 public:
  MethodSender(Client& client, const Step& step)
      : client_(client),
        broker_(client.broker()),
        step_(step),
        vhost_(client.vhost_of(step)),
        channel_(client.channel_of(step)) {}

  Answer operator()(const engine::Method& method) {
    if (std::holds_alternative<engine::CloseChannel>(method)) {
      client_.call(step_, method);
      return Json();
    }
    note(method);
    const engine::Result<engine::Reply> reply = client_.call(step_, method);
    if (!reply.ok()) return reply.refusal();
    if (const auto* declared = std::get_if<engine::DeclaredQueue>(&reply.value())) {
      return Json{{"queue", std::string(broker_.name_of(declared->queue))},
                  {"message_count", declared->message_count},
                  {"consumer_count", declared->consumer_count}};
    }
    if (const auto* messages = std::get_if<engine::MessageCount>(&reply.value())) {
      return Json{{"message_count", messages->count}};
    }
    if (const auto* subscribed = std::get_if<engine::Subscribed>(&reply.value())) {
      channel_.no_ack[subscribed->consumer] = std::get<engine::Subscription>(method).no_ack;
      return Json{{"consumer_tag", client_.latest_consumer_tag()}};
    }
    return Json();
  }

  Answer operator()(const Publish& publish) {
    if (publish.immediate) {
      // RabbitMQ always refuses this flag, so a Message does not have it.
      client_.close_connection(step_);
      return engine::Refusal{engine::ReplyCode::not_implemented, engine::Closes::connection};
    }
    const auto* mode = find_as<std::int64_t>(publish.properties.others, "delivery_mode");
    engine::Message message{.exchange = broker_.exchange_id(vhost_, publish.exchange),
                            .routing_key = broker_.intern(publish.routing_key),
                            .body = client_.keep(publish.body),
                            .size_bytes = static_cast<std::uint32_t>(publish.body.size()),
                            .mandatory = publish.mandatory,
                            .persistent = mode != nullptr && *mode == 2,
                            .priority = publish.priority};
    if (publish.reply_to) message.reply_to = broker_.intern(*publish.reply_to);
    if (publish.expiration) message.expiration_ms = expiration_ms(*publish.expiration);
    if (!publish.properties.headers.empty() || !publish.properties.others.empty()) {
      message.properties = std::make_shared<engine::Properties>(publish.properties);
    }
    return (*this)(engine::Method(std::move(message)));
  }

  Answer operator()(const Get& get) {
    const auto reply =
        client_.call(step_, engine::Get{broker_.queue_id(vhost_, get.queue), get.no_ack});
    if (!reply.ok()) return reply.refusal();
    const std::optional<std::uint64_t> left =
        std::get<engine::Fetched>(reply.value()).messages_left;
    if (!left) return Json{{"empty", true}};
    ClientChannel::Received fetched = client_.take_fetched();
    if (!get.no_ack) channel_.outstanding.insert(fetched.tag);
    fetched.message["message_count"] = *left;
    return fetched.message;
  }

  Answer operator()(const Settle& settle) {
    const Age* age = std::get_if<Age>(&settle.tag);
    const auto tag =
        age != nullptr ? channel_.tag_by_age(*age) : std::get<engine::DeliveryTag>(settle.tag);
    if (!tag) return Json{{"empty", true}};
    engine::Verdict verdict = engine::Verdict::ack;
    if (settle.requeue)
      verdict = *settle.requeue ? engine::Verdict::requeue : engine::Verdict::discard;
    for (const auto [broker_tag, multiple] : channel_.settle(*tag, settle.multiple)) {
      const auto reply = client_.call(step_, engine::Settle{broker_tag, verdict, multiple});
      if (!reply.ok()) return reply.refusal();
    }
    return age != nullptr ? Json{{"delivery_tag", *tag}} : Json();
  }

 private:
  /// Follows which deliveries are outstanding.
  void note(const engine::Method& method) {
    if (std::holds_alternative<engine::Recover>(method)) channel_.outstanding.clear();
    if (std::holds_alternative<engine::SelectTransactions>(method)) channel_.transactional = true;
    if (std::holds_alternative<engine::Commit>(method)) channel_.uncommitted.clear();
    if (std::holds_alternative<engine::Rollback>(method)) {
      channel_.outstanding.merge(channel_.uncommitted);
    }
  }

  Client& client_;
  engine::Broker& broker_;
  const Step& step_;
  engine::VhostId vhost_;
  ClientChannel& channel_;
};

}  // namespace

engine::Result<Json> send_method(Client& client, const Step& step, const Method& method) {
  return std::visit(MethodSender(client, step), method);
}

}  // namespace brokersim::script
