#include "sim/model/client_group.hpp"

#include <utility>

namespace brokersim {

ClientGroup::ClientGroup(ClientServices& services, const ClientSpec& spec, std::string path)
    : services_(services), spec_(spec), path_(std::move(path)), count_(spec.count) {}

void ClientGroup::schedule_start() {
  if (spec_.stop < kNever) services_.scheduler.schedule(spec_.stop, call<&ClientGroup::stop>(this));
  if (spec_.start == 0) return start();
  services_.scheduler.schedule(spec_.start, call<&ClientGroup::start>(this));
}

void ClientGroup::start() {
  is_active_ = services_.now() < spec_.stop;
  apply_count();
}

void ClientGroup::stop() {
  is_active_ = false;
  apply_count();
}

void ClientGroup::set_count(std::uint32_t count) {
  count_ = count;
  apply_count();
}

void ClientGroup::apply_count() {
  const std::uint32_t wanted = is_active_ ? count_ : 0;
  for (; enabled_ < wanted; ++enabled_) {
    if (enabled_ == instances_.size()) instances_.push_back(make_instance(enabled_));
    instances_[enabled_]->set_enabled(true);
  }
  while (enabled_ > wanted) instances_[--enabled_]->set_enabled(false);
}

std::vector<Client*> ClientGroup::enabled() const {
  std::vector<Client*> clients(enabled_);
  for (std::uint32_t i = 0; i < enabled_; ++i) clients[i] = instances_[i].get();
  return clients;
}

}  // namespace brokersim
