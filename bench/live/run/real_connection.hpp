#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bench/live/run/real_channel.hpp"

namespace brokersim::live {

/// One opening of a client's connection to the real broker.
class RealConnection final : public FrameHandler {
 public:
  /// In a cluster, it tries the `nodes` in order.
  RealConnection(RunContext& context, Connection& client, const ClientSpec& spec,
                 std::uint32_t attempt, const std::vector<NodeId>& nodes);

  /// False once the client has hung up or been cut off.
  [[nodiscard]] bool is_wanted() const { return is_wanted_; }
  [[nodiscard]] bool is_gone() const { return !amqp && !is_connecting_; }

  void perform(engine::ChannelNumber channel, const engine::Method& method);
  void hang_up();
  /// Call this after each flush.
  void update();

 private:
  void on_frame(const wire::Frame& frame) override;
  void lost(const ConnectionLost& loss) override;
  [[nodiscard]] bool is_listening() const override;

  void connect();
  void finish_connecting();
  void keep_heartbeat();
  void cut_off(const std::string& why);
  void open_channel(engine::ChannelNumber channel, const engine::OpenChannel& opening);
  void close_if_done();
  void forget_exclusive_queues();
  void hold_back_or_release();

  RunContext& context_;
  Connection& client_;
  const ClientSpec& spec_;
  std::uint32_t attempt_;
  /// Those of a cluster that it has yet to try, the next one last.
  std::vector<NodeId> nodes_;
  bool is_connecting_ = true;
  std::map<std::uint16_t, RealChannel> channels_;
  std::set<std::string> exclusive_queues_;
  bool is_wanted_ = true;
  bool is_closing_ = false;
  bool is_backed_up_ = false;
  Time last_listened_;
  /// In a cluster only.
  Time next_heartbeat_ = kNever;
  Time next_silence_check_ = kNever;
  /// The latest end of a silence that was long enough for the broker to give the client up.
  Time last_long_silence_ = -kNever;
};

}  // namespace brokersim::live
