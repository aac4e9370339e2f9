#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bench/live/amqp/methods.hpp"
#include "bench/live/run/names.hpp"
#include "sim/scenario/declarer.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim::live {

struct Declaration {
  Method method;
  /// "the queue work", for messages.
  std::string subject;
};

/// Turns a scenario's topology into what is declared on the real broker, and remembers the names.
///
/// It declares the same on a local engine. That resolves the scenario's policies, which a client
/// can only send as arguments, and predicts where each message goes.
class TopologyPlan {
 public:
  explicit TopologyPlan(const Scenario& scenario);

  [[nodiscard]] const Names& names() const { return names_; }
  engine::Broker& local_broker() { return local_broker_.broker; }
  /// It changes whenever the local broker's topology may have changed.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// All that exists at time zero.
  std::vector<Declaration> initial_declarations();
  std::vector<Declaration> declarations(const Topology& topology);
  /// A new queue for one client's replies, under its real name.
  engine::QueueDeclaration reply_queue();
  /// The real broker has deleted it, or is about to.
  void remove_queue(const std::string& vhost, const std::string& name);

  /// Real names. An exclusive queue is not among them: only its connection's end can delete it.
  [[nodiscard]] const std::set<std::string>& queues() const { return queues_; }
  [[nodiscard]] const std::set<std::string>& exchanges() const { return exchanges_; }
  /// How long an unused queue lives, at most.
  [[nodiscard]] Duration expiry() const { return expiry_; }

 private:
  /// A virtual host and a name.
  using Key = std::pair<std::string, std::string>;

  void find_auto_deleted_exchanges();
  std::string mention_exchange(const std::string& vhost, const std::string& name);
  Declaration declare(const ExchangeSpec& spec);
  Declaration declare(const QueueSpec& spec);
  Declaration declare(const BindingSpec& spec);
  engine::Table arguments_for(const QueueSpec& spec, const engine::QueueSettings& settings);
  Declarer& declarer(const std::string& vhost);

  const Scenario& scenario_;
  Names names_;
  Duration expiry_;
  ScratchBroker local_broker_;
  /// One for each virtual host, since an exclusive queue lasts as long as its declarer.
  std::map<std::string, Declarer> declarers_;
  std::uint64_t revision_ = 1;
  std::set<Key> auto_deleted_;
  /// The amq.* exchanges belong to the broker, so each that the scenario names gets a copy.
  std::set<Key> built_ins_to_copy_;
  std::set<Key> initial_built_ins_;
  std::set<std::string> queues_;
  std::set<std::string> exchanges_;
  std::uint64_t reply_queues_ = 0;
};

}  // namespace brokersim::live
