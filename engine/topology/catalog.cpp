#include "engine/topology/catalog.hpp"

#include <stdexcept>

namespace brokersim::engine {
namespace {

template <typename Id, typename Slot>
Id slot_for(VhostId vhost, std::string_view vhost_name, std::string_view name,
            std::unordered_map<std::string_view, Id>& by_name, NameIds<Id>& ids,
            std::vector<std::unique_ptr<Slot>>& slots) {
  if (const auto known = by_name.find(name); known != by_name.end()) return known->second;
  const Id id = ids.acquire();
  if (index_of(id) == slots.size()) slots.push_back(std::make_unique<Slot>());
  Slot& slot = *slots[index_of(id)];
  slot.vhost = vhost;
  slot.vhost_name = vhost_name;
  slot.name = name;
  by_name.emplace(slot.name, id);
  return id;
}

}  // namespace

VhostId Catalog::vhost_id(std::string_view name, Keep keep) {
  const auto known = vhosts_by_name_.find(name);
  if (known != vhosts_by_name_.end()) return vhost_ids_.keep(known->second, keep);
  const VhostId id = vhost_ids_.acquire();
  if (index_of(id) == vhosts_.size()) vhosts_.emplace_back();
  vhosts_by_name_.emplace((*this)[id].name = name, id);
  return vhost_ids_.keep(id, keep);
}

ExchangeId Catalog::exchange_id(VhostId vhost, std::string_view name, Keep keep) {
  Vhost& home = (*this)[vhost];
  const ExchangeId id = slot_for(vhost, home.name, name, home.exchanges, exchange_ids_, exchanges_);
  if (index_of(id) >> Envelope::kExchangeBits != 0) {
    throw std::length_error("a broker knows at most 4,194,304 names of exchanges");
  }
  return exchange_ids_.keep(id, keep);
}

QueueId Catalog::queue_id(VhostId vhost, std::string_view name, Keep keep) {
  Vhost& home = (*this)[vhost];
  return queue_ids_.keep(slot_for(vhost, home.name, name, home.queues, queue_ids_, queues_), keep);
}

void Catalog::list_names(Names& names) const {
  for (std::uint32_t index = 0; index < exchanges_.size(); ++index) {
    const auto& exchange = exchanges_[index]->exchange;
    if (!exchange) continue;
    names.exchanges.push_back(ExchangeId{index});
    if (exchange->alternate) names.exchanges.push_back(*exchange->alternate);
  }
  for (const auto& slot : queues_) {
    for (const Queue* version : slot->versions()) version->list_names(names);
  }
}

Names Catalog::forget_all_but(const Names& used) {
  routes_.clear();
  Names gone{.exchanges = exchange_ids_.release_all_but(used.exchanges),
             .queues = queue_ids_.release_all_but(used.queues)};
  for (const ExchangeId id : gone.exchanges) {
    ExchangeSlot& slot = (*this)[id];
    (*this)[slot.vhost].exchanges.erase(slot.name);
    slot = {};
  }
  for (const QueueId id : gone.queues) {
    QueueSlot& slot = (*this)[id];
    (*this)[slot.vhost].queues.erase(slot.name);
    slot = {};
  }
  std::vector<VhostId> vhosts = used.vhosts;
  for (const auto& [name, id] : vhosts_by_name_) {
    const Vhost& vhost = (*this)[id];
    if (vhost.exists || !vhost.exchanges.empty() || !vhost.queues.empty()) vhosts.push_back(id);
  }
  gone.vhosts = vhost_ids_.release_all_but(vhosts);
  for (const VhostId id : gone.vhosts) {
    vhosts_by_name_.erase((*this)[id].name);
    (*this)[id] = {};
  }
  return gone;
}

std::optional<VhostId> Catalog::find_vhost(std::string_view name) const {
  const auto known = vhosts_by_name_.find(name);
  if (known == vhosts_by_name_.end() || !(*this)[known->second].exists) return std::nullopt;
  return known->second;
}

std::optional<ExchangeId> Catalog::find_exchange(VhostId vhost, std::string_view name) const {
  const auto& ids = (*this)[vhost].exchanges;
  const auto known = ids.find(name);
  if (known == ids.end() || !(*this)[known->second].exchange) return std::nullopt;
  return known->second;
}

Queue* Catalog::find_queue(VhostId vhost, std::string_view name) const {
  const auto& ids = (*this)[vhost].queues;
  const auto known = ids.find(name);
  return known != ids.end() ? (*this)[known->second].queue.get() : nullptr;
}

std::vector<QueueId> Catalog::existing_queues() const {
  std::vector<QueueId> ids;
  for (const auto& slot : queues_) {
    if (slot->queue) ids.push_back(slot->queue->id());
  }
  return ids;
}

std::string without_line_breaks(std::string_view name) {
  std::string plain(name);
  std::erase_if(plain, [](char letter) { return letter == '\n' || letter == '\r'; });
  return plain;
}

}  // namespace brokersim::engine
