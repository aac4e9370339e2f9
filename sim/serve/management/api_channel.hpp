#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sim/serve/access/permit.hpp"
#include "sim/serve/management/call.hpp"

namespace brokersim::serve::api {

/// A connection with one channel, through which a request acts as any client would. It lasts for
/// the request, and waits for each answer. If none comes, it throws a 503.
class ApiChannel final : RealClient {
 public:
  /// `node` is by default the first that runs.
  ApiChannel(const Call& call, const std::string& vhost, std::optional<NodeId> node = {});

  /// An import is not held to the administrator's own permissions.
  void ignore_permissions() { permit_.reset(); }
  [[nodiscard]] engine::VhostId vhost() const { return vhost_; }

  engine::Result<engine::Reply> call(const engine::Method& method);
  /// Throws a refusal as an ApiError.
  void run(const engine::Method& method) { require_ok(call(method)); }
  /// For a method that has no answer.
  void send(const engine::Settle& settle) { connection_->send(kChannel, settle); }

  struct Outcome {
    bool is_accepted = false;
    bool is_routed = false;
  };
  /// As a mandatory message, with a confirm.
  engine::Result<Outcome> publish(Payload payload);

  /// Called in the middle of a command of the broker, so it must not throw.
  std::function<void(const engine::Delivery&, const engine::Message&, const Payload&)> on_delivery;

 private:
  static constexpr engine::ChannelNumber kChannel = 1;

  engine::Result<engine::Reply> wait_for_answer();

  void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery,
               const engine::Message& message,
               const std::shared_ptr<const Payload>& payload) override;
  void reply(engine::ChannelNumber channel, const engine::Reply& reply) override;
  void resume() override {}
  void reset() override;

  ServedBroker& broker_;
  engine::VhostId vhost_;
  std::optional<Permit> permit_;
  std::optional<engine::Reply> answer_;
  std::optional<engine::Refusal> refusal_;
  bool was_returned_ = false;
  ConnectionHandle connection_;
};

}  // namespace brokersim::serve::api
