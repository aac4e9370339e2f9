#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bench/live/amqp/methods.hpp"
#include "bench/live/run/names.hpp"
#include "bench/live/run/queue_arguments.hpp"
#include "sim/scenario/declarer.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim::live {

struct Declaration {
  Method method;
  /// "the queue work", for messages.
  std::string subject;
  /// In a cluster, the node that must declare it.
  NodeId node = 0;
};

/// Turns a scenario's topology into what is declared on the real broker, and remembers the names.
///
/// It declares the same on a local engine. That resolves the scenario's policies, which a client
/// can only send as arguments, and predicts where each message goes.
class TopologyPlan {
 public:
  explicit TopologyPlan(const Scenario& scenario);

  [[nodiscard]] const Names& names() const { return names_; }
  /// The run fills in `message_id` itself, so the local broker cannot tell where such a message
  /// goes.
  [[nodiscard]] bool hashes_message_ids() const { return hashes_message_ids_; }
  engine::Broker& local_broker() { return local_broker_.broker; }
  /// It changes whenever the local broker's topology may have changed.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// Call this before anything is declared.
  void set_real_version(engine::Version version) { real_version_ = version; }

  /// All that exists at time zero.
  std::vector<Declaration> initial_declarations();
  std::vector<Declaration> declarations(const Topology& topology);
  /// A new queue for one client's replies, under its real name.
  engine::QueueDeclaration reply_queue();
  /// A new durable queue for a check after the run. Its real name ends as that of the queue `like`
  /// does, so that the same policies are likely to match it. Without a dead-letter exchange, it
  /// drops its dead letters.
  engine::QueueDeclaration test_queue(const std::string& like,
                                      const engine::QueueSettings& settings,
                                      const std::optional<std::string>& dead_letter_exchange = {});
  /// The real name for a new exchange of such a check.
  std::string test_exchange();
  /// The real broker has deleted it, or is about to.
  void remove_queue(const std::string& vhost, const std::string& name);

  /// Real names. An exclusive queue is not among them: only its connection's end can delete it.
  [[nodiscard]] const std::set<std::string>& queues() const { return queues_; }
  /// After initial_declarations(), these include the exchanges that clients will declare.
  [[nodiscard]] const std::set<std::string>& exchanges() const { return exchanges_; }
  /// How long an unused queue lives, at most.
  [[nodiscard]] Duration expiry() const { return expiry_; }

 private:
  /// A virtual host and a name.
  using Key = std::pair<std::string, std::string>;

  void find_auto_deleted_exchanges();
  void find_default_exchange_users();
  std::string mention_exchange(const std::string& vhost, const std::string& name);
  Declaration declare(const ExchangeSpec& spec);
  Declaration declare(const QueueSpec& spec);
  NodeId place(const QueueSpec& spec, const engine::QueueSettings& settings,
               engine::Table& arguments) const;
  Declaration declare(const BindingSpec& spec);
  Declaration declare_default_exchange_copy(const std::string& vhost);
  QueueEnvironment environment_of(const std::string& vhost, const engine::QueueSettings& settings);
  Declarer& declarer(const std::string& vhost);

  const Scenario& scenario_;
  Names names_;
  bool hashes_message_ids_;
  Duration expiry_;
  engine::Version real_version_ = engine::Version::v4_2;
  ScratchBroker local_broker_;
  /// One for each virtual host, since an exclusive queue lasts as long as its declarer.
  std::map<std::string, Declarer> declarers_;
  std::uint64_t revision_ = 1;
  std::set<Key> auto_deleted_;
  /// The amq.* exchanges belong to the broker, so each that the scenario names gets a copy.
  std::set<Key> built_ins_to_copy_;
  std::set<Key> initial_built_ins_;
  /// The virtual hosts that need a copy of the default exchange.
  std::set<std::string> default_exchange_users_;
  std::set<std::string> queues_;
  std::set<std::string> exchanges_;
  std::uint64_t last_name_number_ = 0;
};

}  // namespace brokersim::live
