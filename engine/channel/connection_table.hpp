#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/channel/channel.hpp"
#include "engine/core/pool.hpp"

namespace brokersim::engine {

class Connection;

/// The open connections and channels, by id. It owns the channels; a connection is its client's.
class ConnectionTable {
 public:
  explicit ConnectionTable(ChannelServices& services) : services_(services) {}

  Result<ConnectionId> add(Connection& connection);
  /// The connection has closed. Its id and its exclusive queues last until release().
  void remove(ConnectionId id) { connections_[id] = nullptr; }
  void release(ConnectionId id, RemovalReason fate_of_exclusive_queues);
  /// A snapshot, so that they may be closed while it is walked.
  [[nodiscard]] std::vector<Connection*> open_connections() const;

  template <typename Make>
  Channel& add_channel(const Make& make) {
    const ChannelId id = channels_.acquire();
    return *(channels_[id] = make(id));
  }
  void remove_channel(ChannelId id) {
    channels_[id].reset();
    channels_.release(id);
  }
  /// Null unless it is open.
  [[nodiscard]] const Channel* find(ChannelId id) const {
    return index_of(id) < channels_.slot_count() ? channels_[id].get() : nullptr;
  }
  void prefetch_slot(ChannelId id) const {
    if (index_of(id) < channels_.slot_count()) __builtin_prefetch(&channels_[id]);
  }

  void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  template <typename Visit>
  void for_each_channel(const Visit& visit) const {
    for (std::uint32_t index = 0; index < channels_.slot_count(); ++index) {
      if (const auto& channel = channels_[ChannelId{index}]) visit(*channel);
    }
  }

 private:
  friend class Inspector;

  ChannelServices& services_;
  Pool<ConnectionId, Connection*> connections_;
  Pool<ChannelId, std::unique_ptr<Channel>> channels_;
};

}  // namespace brokersim::engine
