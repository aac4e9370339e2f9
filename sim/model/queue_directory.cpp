#include "sim/model/queue_directory.hpp"

#include <utility>

namespace brokersim {

QueueDirectory::QueueDirectory(const Inventory& inventory, Recorder& recorder,
                               engine::Broker& names,
                               std::function<void(QueueId, const QueueSpec&)> on_new)
    : inventory_(inventory),
      recorder_(recorder),
      names_(names),
      on_new_(std::move(on_new)),
      by_id_(inventory.queues().size()) {
  for (const QueueSpec& queue : inventory.queues()) add(queue.id, queue.declaration.name);
}

QueueId QueueDirectory::add(const std::string& id, const std::string& name) {
  const std::size_t index = inventory_.queue_index(id);
  const QueueSpec& spec = inventory_.queues()[index];
  const QueueId queue = names_.queue_id(names_.vhost(spec.vhost), name);
  if (salts_.size() <= index_of(queue)) salts_.resize(index_of(queue) + 1);
  std::uint64_t& salt = salts_[index_of(queue)];
  if (salt != 0) return queue;

  salt = Random(RandomKey(0).with(spec.vhost).with(name))() | 1U;
  by_id_[index].push_back(queue);
  recorder_.watch(queue, recorder_.meters().queues[index]);
  on_new_(queue, spec);
  return queue;
}

const std::vector<QueueId>& QueueDirectory::called(const std::string& id) const {
  const auto alias = aliases_.find(id);
  return alias != aliases_.end() ? alias->second : by_id_[inventory_.queue_index(id)];
}

QueueId QueueDirectory::add_reader(QueueId stream, const std::string& reader) {
  // No client may declare a name that begins with `amq.`.
  const QueueId id = names_.queue_id(names_.vhost(inventory_.queues().front().vhost),
                                     "amq.reader-" + std::to_string(streams_.size()));
  streams_.emplace(id, stream);
  if (salts_.size() <= index_of(id)) salts_.resize(index_of(id) + 1);
  salts_[index_of(id)] = Random(RandomKey(salt_of(stream)).with(reader))() | 1U;
  return id;
}

}  // namespace brokersim
