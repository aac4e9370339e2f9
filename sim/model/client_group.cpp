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
  employ();
}

void ClientGroup::stop() {
  is_active_ = false;
  employ();
}

void ClientGroup::set_count(std::uint32_t count) {
  count_ = count;
  employ();
}

void ClientGroup::employ() {
  const std::uint32_t wanted = is_active_ ? count_ : 0;
  for (; employed_ < wanted; ++employed_) {
    if (employed_ == instances_.size()) instances_.push_back(make_instance(employed_));
    instances_[employed_]->set_employed(true);
  }
  while (employed_ > wanted) instances_[--employed_]->set_employed(false);
}

std::vector<Client*> ClientGroup::employed() const {
  std::vector<Client*> clients(employed_);
  for (std::uint32_t i = 0; i < employed_; ++i) clients[i] = instances_[i].get();
  return clients;
}

}  // namespace brokersim
