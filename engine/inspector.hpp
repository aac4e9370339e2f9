#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/amqp/methods.hpp"
#include "engine/cluster/nodes.hpp"
#include "engine/core/time.hpp"
#include "engine/explanation.hpp"
#include "engine/statistics.hpp"

// Views point into the broker, and last until its next command. A `history` is null unless the
// broker keeps statistics.

namespace brokersim::engine {

struct BrokerParts;
class Channel;
struct Consumer;

struct VhostView {
  std::string_view default_queue_type;
  /// By name, and then the operator policies by name.
  std::vector<const Policy*> policies;
  const History* history = nullptr;
};

struct ExchangeView {
  ExchangeId id{};
  const ExchangeDeclaration* declaration = nullptr;
  std::optional<std::string> policy;
  const History* history = nullptr;
};

struct QueueView {
  QueueId id{};
  std::string_view type;
  const QueueDeclaration* declaration = nullptr;
  const QueueSettings* settings = nullptr;
  std::uint32_t consumers = 0;
  /// The connection to which it is exclusive.
  std::optional<ConnectionId> owner;
  const History* history = nullptr;
};

struct QueueBytes {
  std::uint64_t ready = 0;
  std::uint64_t unacked = 0;
};

struct ConsumerView {
  std::string_view tag;
  std::string_view queue;
  bool no_ack = false;
  bool exclusive = false;
  std::uint16_t prefetch = 0;
  std::int64_t priority = 0;
  Duration timeout = kNever;
  bool has_single_active_queue = false;
  /// False while it waits to be the single active consumer.
  bool is_active = true;
};

struct ChannelView {
  std::uint32_t number = 0;
  bool confirms = false;
  bool transactional = false;
  std::uint16_t prefetch = 0;
  std::uint16_t global_prefetch = 0;
  std::uint64_t unacked = 0;
  std::uint64_t unconfirmed = 0;
  std::uint64_t uncommitted_messages = 0;
  std::uint64_t uncommitted_acks = 0;
  std::vector<ConsumerView> consumers;
  const History* history = nullptr;
};

struct ConnectionView {
  ConnectionId id{};
  /// As given in OpenConnection.
  std::string_view name;
  std::string_view vhost;
  NodeId node = 0;
  Time opened_at = 0;
  std::vector<ChannelView> channels;
};

/// Shows an operator what a broker holds. Unlike Broker::vhost() and its kind, looking for a name
/// does not make the broker remember it. Broker::inspector() gives one.
class Inspector {
 public:
  explicit Inspector(BrokerParts& parts) : parts_(parts) {}

  /// From now on the broker counts messages, which takes them off its shortest paths.
  void keep_statistics() const;
  // These need statistics.
  /// Brings the levels in all histories up to date.
  void read_levels() const;
  [[nodiscard]] Churn created() const;
  /// Of those, how many have gone again.
  [[nodiscard]] Churn ended() const;

  [[nodiscard]] std::vector<std::string> vhost_names() const;
  [[nodiscard]] std::optional<VhostView> vhost(std::string_view name) const;
  [[nodiscard]] std::optional<ExchangeView> exchange(std::string_view vhost,
                                                     std::string_view name) const;
  [[nodiscard]] std::optional<QueueView> queue(std::string_view vhost, std::string_view name) const;
  /// It walks the queue's unacked messages.
  [[nodiscard]] QueueBytes bytes_in(const QueueView& view) const;

  // These two are sorted by name.
  [[nodiscard]] std::vector<ExchangeView> exchanges(std::string_view vhost) const;
  [[nodiscard]] std::vector<QueueView> queues(std::string_view vhost) const;
  [[nodiscard]] std::vector<ConnectionView> connections() const;

 private:
  [[nodiscard]] ChannelView view_of(const Channel& channel) const;
  [[nodiscard]] ConsumerView view_of(const Consumer& consumer) const;

  BrokerParts& parts_;
};

}  // namespace brokersim::engine
