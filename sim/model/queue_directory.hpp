#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/broker.hpp"
#include "sim/metrics/recorder.hpp"
#include "sim/model/inventory.hpp"

namespace brokersim {

/// Which of the broker's queues each of the scenario's queues is.
class QueueDirectory {
 public:
  /// `on_new` is told of each queue as it is added.
  QueueDirectory(const Inventory& inventory, Recorder& recorder, engine::Broker& names,
                 std::function<void(QueueId, const QueueSpec&)> on_new);

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  /// Makes the broker's queue of this name count as the scenario's queue `id`.
  QueueId add(const std::string& id, const std::string& name);
  /// An id for one reader's jobs in a stream, with a salt of its own. No queue ever has it.
  QueueId add_reader(QueueId stream, const std::string& reader);
  /// The stream if the id is a reader's, and else the same.
  [[nodiscard]] QueueId source_of(QueueId id) const {
    const auto found = streams_.find(id);
    return found != streams_.end() ? found->second : id;
  }
  /// More than one if each instance of a client has its own.
  [[nodiscard]] const std::vector<QueueId>& called(const std::string& id) const;
  /// Lets the timeline call a queue that an outsider has declared by this id.
  void add_alias(const std::string& id, QueueId queue) { aliases_[id] = {queue}; }
  /// Whether it counts as one of the scenario's.
  [[nodiscard]] bool has(QueueId queue) const {
    return index_of(queue) < salts_.size() && salt_of(queue) != 0;
  }
  /// Random bits that depend on the queue's name alone.
  [[nodiscard]] std::uint64_t salt_of(QueueId queue) const { return salts_[index_of(queue)]; }
  void prefetch_salt(QueueId queue) const {
    if (index_of(queue) < salts_.size()) __builtin_prefetch(&salts_[index_of(queue)]);
  }

 private:
  std::vector<std::uint64_t> salts_;
  const Inventory& inventory_;
  Recorder& recorder_;
  engine::Broker& names_;
  std::function<void(QueueId, const QueueSpec&)> on_new_;
  std::vector<std::vector<QueueId>> by_id_;
  std::map<std::string, std::vector<QueueId>> aliases_;
  /// By the ids of readers.
  std::map<QueueId, QueueId> streams_;
};

}  // namespace brokersim
